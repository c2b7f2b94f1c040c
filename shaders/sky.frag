// The sky gradient, and below the horizon the open sea, which continues the level's sea mesh.
#include "haze.glsl"

in vec3 v_ray; // sky.vert explains these
in float v_climb;
in vec2 v_dip;
flat in vec4 v_water;
flat in vec3 v_sky, v_horizon;
flat in vec3 v_ranges;

uniform vec2 u_stars; // how many, from 0 to 1; and 1 if they go on below the horizon

out vec4 frag_color;

// Returns the light of the star in this direction's cell. The cells are those of a grid on each face of a cube.
vec3 starlight(vec3 ray, float pixel) {
    const float cells = 36.0; // from a face's centre to its edge
    vec3 size = abs(ray), on_cube = ray / max(size.x, max(size.y, size.z)) * cells;
    vec3 across = step(abs(on_cube), vec3(cells - 0.001)), cell = floor(on_cube + 0.5 * (1.0 - across));
    uvec3 whole = uvec3(ivec3(cell) + 64);
    uint mixed = whole.x * 0x9E3779B1u + whole.y * 0x85EBCA77u + whole.z * 0xC2B2AE3Du;
    mixed = (mixed ^ (mixed >> 15)) * 0x2C1B3C6Du;
    mixed ^= mixed >> 13;
    vec4 random = vec4(uvec4(mixed, mixed >> 8, mixed >> 16, mixed >> 24) & 255u) / 255.0;
    float rank = random.w / (0.35 * u_stars.x); // the brightest are nearest to 0, and there is none past 1
    float radius = mix(0.0022, 0.0009, min(4.0 * rank, 1.0)), blurred = max(radius, 0.7 * pixel); // rad
    float gap = length(ray - normalize(cell + (0.25 + 0.5 * random.xyz) * across)) / blurred;
    float light = exp(-gap * gap) * max(1.0 - rank * rank, 0.0) * min(1.6 * radius / blurred, 1.0);
    return light * mix(vec3(0.75, 0.85, 1.0), vec3(1.0, 0.92, 0.78), random.x);
}

void main() {
    float reach = length(v_ray), dip = length(v_dip);
    float rise = v_climb + dip; // above the horizon
    vec3 above = mix(v_horizon, v_sky, min(1.12 * abs(rise) / (abs(rise) + (0.16 + bb_fog_height()) * reach), 1.0));
    float sea_distance = v_ranges.z * reach / max(sqrt(max(v_climb * v_climb - dip * dip, 0.0)) - v_climb, 1e-6);
    vec3 sea = mix(v_horizon, v_water.rgb, bb_clarity(sea_distance, v_ranges.xy));
    frag_color = vec4(mix(above, sea, rise > 0.0 ? 0.0 : v_water.a), 1.0);
#ifdef BB_STARS
    vec3 ray = v_ray / reach;
    frag_color.rgb += starlight(ray, length(dFdy(ray))) * max(smoothstep(0.0, 0.15, rise / reach), u_stars.y);
#endif
}
