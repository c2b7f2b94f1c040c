// Above the horizon, a gradient. Below, the open sea, which carries on from the water that the level has.
#include "haze.glsl"

in vec3 v_ray;

uniform vec3 u_sky;
uniform vec3 u_water;
uniform float u_eye_height; // metres above the sea

out vec4 pixel;

void main() {
    float rise = v_ray.y * inversesqrt(dot(v_ray, v_ray));
    vec3 above = mix(u_horizon, u_sky, 1.12 * rise / (abs(rise) + 0.16));
    vec3 below = bb_hazed(u_water, u_eye_height / max(-rise, 1e-6));
    pixel = vec4(rise > 0.0 ? above : below, 1.0);
}
