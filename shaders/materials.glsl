// Each material is a factor of about 1 on the object's colour. `at` counts in its pattern size.
#include "noise.glsl"

// From 1 down to 0 as detail of this frequency becomes too fine for a pixel.
float resolved(float pixel_size, float frequency) {
    return clamp(1.6 - 2.4 * pixel_size * frequency, 0.0, 1.0);
}

// How much of a pixel a line covers, when its middle is `away`. One that is too thin to see is fainter instead.
float line(float away, float half_width, float pixel_size) {
    float drawn = max(half_width, 0.7 * pixel_size);
    return clamp((drawn - away) / pixel_size + 0.5, 0.0, 1.0) * half_width / drawn;
}

#if defined(BB_ROCK)
vec3 pattern(vec2 at, float pixel_size) {
    vec2 warp = noise(at, vec2(3.0));
    vec4 stone = voronoi(at + 0.04 * warp, vec2(1.0, 2.0));
    float gap = stone.y - stone.x;
    float light = 0.93 + 0.2 * stone.z + 0.035 * warp.x - 0.1 * (1.0 - smoothstep(0.0, 0.35, gap));
    light += 0.035 * noise(at, vec2(13.0)).x * resolved(pixel_size, 13.0);
    vec3 hue = 1.0 + (stone.w - 0.5) * vec3(0.08, 0.02, -0.06);
    return hue * light * (1.0 - 0.36 * line(gap, 0.045, 3.0 * pixel_size));
}
#elif defined(BB_GRASS)
vec3 pattern(vec2 at, float pixel_size) {
    vec2 patches = noise(at, vec2(1.0));
    vec4 tuft = voronoi(at + 0.05 * patches, vec2(5.0, 4.0));
    float blades = noise(at, vec2(31.0, 13.0)).x * resolved(pixel_size, 20.0);
    float light = 1.0 + 0.02 * patches.y + 0.04 * blades;
    light += (0.05 * (tuft.z - 0.5) - 0.13 * step(0.7, tuft.w) * line(tuft.x, 0.14, 5.0 * pixel_size)) * resolved(pixel_size, 5.0);
    return light * (1.0 + patches.x * vec3(0.07, 0.02, -0.04));
}
#elif defined(BB_BRICK)
vec3 pattern(vec2 at, float pixel_size) {
    const vec2 bricks = vec2(2.0, 4.0); // to a unit
    vec2 laid = at * bricks;
    laid.x += 0.5 * mod(floor(laid.y), 2.0);
    vec2 chance = hash(floor(laid), bricks), to_joint = (0.5 - abs(fract(laid) - 0.5)) / bricks;
    vec3 brick = (0.94 + 0.2 * chance.x) * (1.0 + (chance.y - 0.5) * vec3(0.0, 0.1, 0.08));
    brick += 0.05 * (fract(laid.y) - 0.5) + 0.035 * noise(at, vec2(14.0)).x * resolved(pixel_size, 14.0);
    brick = mix(vec3(1.03), brick, resolved(pixel_size, 3.0));
    float joint = max(line(to_joint.x, 0.014, pixel_size), line(to_joint.y, 0.014, pixel_size));
    return mix(brick, vec3(0.58, 0.64, 0.7), joint);
}
#elif defined(BB_WOOD)
vec3 pattern(vec2 at, float pixel_size) {
    const float planks = 3.0; // to a unit
    vec2 chance = hash(vec2(0.0, floor(at.y * planks)), vec2(1.0, planks));
    vec2 along = at + vec2(7.0 * chance.x, 0.0); // no two planks share a grain
    float knot = 1.0 - smoothstep(0.0, 0.4, voronoi(along, vec2(1.0, 2.0)).x);
    float rings = sin(6.28318530718 * (14.0 * at.y + 1.3 * noise(along, vec2(1.0, 3.0)).x + 2.5 * knot * knot));
    float light = 0.95 + 0.16 * chance.y + 0.05 * rings * resolved(pixel_size, 16.0) - 0.2 * pow(knot, 6.0);
    float joint = line((0.5 - abs(fract(at.y * planks) - 0.5)) / planks, 0.012, pixel_size);
    return (1.0 + (light - 1.0) * vec3(0.8, 1.0, 1.2)) * (1.0 - 0.45 * joint);
}
#elif defined(BB_WINDOWS)
// One window to a unit, and a few of them lit.
vec3 pattern(vec2 at, float pixel_size) {
    vec2 within = fract(at), away = abs(within - vec2(0.5, 0.55)), chance = hash(floor(at), vec2(1.0));
    float pane = line(away.x, 0.24, pixel_size) * line(away.y, 0.24, pixel_size);
    float sill = line(away.x, 0.3, pixel_size) * line(abs(within.y - 0.28), 0.035, pixel_size);
    vec3 glass = chance.x > 0.86 ? vec3(1.45, 1.14, 0.6) : vec3(0.36, 0.52, 0.72) * (0.75 + 0.3 * chance.y + 0.4 * within.y);
    return mix(vec3(0.88, 0.91, 0.95), mix(vec3(1.0 + 0.12 * sill), glass, pane), resolved(pixel_size, 2.0));
}
#elif defined(BB_WATER)
uniform vec2 u_waves; // their phase, and their strength

vec3 pattern(vec2 at, float pixel_size) {
    vec2 swell = sin(6.28318530718 * vec2(at.y, at.x + at.y) + u_waves.x * vec2(3.0, -2.0));
    vec4 pool = voronoi(at + 0.07 * swell + 0.1 * sin(u_waves.x + vec2(0.0, 1.6)), vec2(1.0));
    float gap = pool.y - pool.x;
    // Crests come and go, so that the net of lines is never whole.
    float crest = line(gap, 0.004 + 0.03 * pool.x * (1.0 + swell.y), 1.6 * pixel_size);
    float light = 0.06 * (pool.x - 0.42) + 0.012 * swell.x;
    return 1.0 + u_waves.y * resolved(pixel_size, 5.0) * (light * vec3(2.0, 1.0, 0.7) + crest * vec3(0.6, 0.13, 0.1));
}
#endif

vec3 material(vec2 at) {
    vec2 change = fwidth(at);
    return pattern(at, max(0.6 * (change.x + change.y), 1e-5));
}
