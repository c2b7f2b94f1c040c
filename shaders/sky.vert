// One triangle that covers the viewport, at the far plane. It works out all that it can for sky.frag, and passes on
// even the uniforms, which the software renderer would otherwise fetch again for every few pixels.
#include "haze.glsl"
#include "lighting.glsl"

uniform mat3 u_rays;        // from clip-space xy to a view ray; its columns are right, up and forward
uniform vec3 u_sky;
uniform vec4 u_water;       // rgb and opacity
uniform vec2 u_water_light; // its normal dotted with the direction to the sun, and its glow
uniform float u_eye_height; // metres above the sea
uniform vec4 u_sea_shape;   // along x and z: its slope under the eye, then its drop per square metre

out vec3 v_ray;
out float v_climb;      // of the ray over the sea's tangent plane
out vec2 v_dip;         // its length is how far the horizon is below that plane
flat out vec4 v_water;  // its lit colour, and its opacity
flat out vec3 v_sky, v_horizon;
flat out vec3 v_ranges; // u_haze, and then twice the eye's height

void main() {
    vec2 corner = vec2(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0);
    v_ray = u_rays * vec3(corner, 1.0);
    // At t times the ray, the height over the sea is u_eye_height + climb * t + dip² * t² / (4 * u_eye_height).
    v_climb = v_ray.y - dot(u_sea_shape.xy, v_ray.xz);
    v_dip = 2.0 * sqrt(u_sea_shape.zw * u_eye_height) * v_ray.xz;
    vec3 light = bb_ambient(1.0, u_water_light.y) + bb_sunlight(u_water_light.x, u_water_light.y);
    v_water = vec4(u_water.rgb * light, u_water.a);
    v_sky = u_sky;
    v_horizon = u_horizon;
    v_ranges = vec3(u_haze, 2.0 * u_eye_height);
    gl_Position = vec4(corner, 1.0, 1.0);
}
