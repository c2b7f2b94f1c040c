// The sky gradient, and below the horizon the open sea, which continues the level's sea mesh.
#include "haze.glsl"
#include "lighting.glsl"

in vec3 v_ray;

uniform vec3 u_sky;
uniform vec4 u_water;       // rgb and opacity
uniform vec2 u_water_light; // its normal dotted with the direction to the sun, and its glow
uniform float u_eye_height; // metres above the sea
uniform vec4 u_sea_shape;   // along x and z: its slope under the eye, then its drop per square metre

out vec4 frag_color;

void main() {
    // t metres along the ray, its height over the sea is u_eye_height + climb * t + fall * t * t.
    vec3 ray = v_ray * inversesqrt(dot(v_ray, v_ray));
    float climb = ray.y - dot(u_sea_shape.xy, ray.xz);
    float fall = dot(u_sea_shape.zw, ray.xz * ray.xz);
    float dip = 2.0 * sqrt(fall * u_eye_height);
    float rise = climb + dip; // above the horizon
    float sea_distance = 2.0 * u_eye_height / max(sqrt(max(climb * climb - dip * dip, 0.0)) - climb, 1e-6);
    vec3 above = mix(u_horizon, u_sky, min(1.12 * abs(rise) / (abs(rise) + 0.16 + bb_fog_height()), 1.0));
    vec3 water = u_water.rgb * (bb_ambient(1.0, u_water_light.y) + bb_sunlight(u_water_light.x, u_water_light.y));
    frag_color = vec4(mix(above, bb_apply_haze(water, sea_distance), rise > 0.0 ? 0.0 : u_water.a), 1.0);
}
