// Noise that repeats after `u_period` units, so that a loop's seam does not show and distance costs no precision.
// Frequencies must be whole numbers.
uniform vec2 u_period;

// Two numbers from 0 to 1. Integers give the same on every GPU, which the usual sin() does not.
vec2 hash(vec2 cell, vec2 frequency) {
    uvec2 wrapped = uvec2(ivec2(mod(cell + 0.5, u_period * frequency)));
    uint mixed = wrapped.x * 0x9E3779B1u + wrapped.y * 0x85EBCA77u + 0x27D4EB2Fu;
    mixed = (mixed ^ (mixed >> 15)) * 0x2C1B3C6Du;
    mixed ^= mixed >> 13;
    return vec2(ivec2(mixed & 0xFFFFu, mixed >> 16)) / 65535.0;
}

// Two smooth noises from -1 to 1.
vec2 noise(vec2 at, vec2 frequency) {
    vec2 cell = floor(at * frequency), within = at * frequency - cell;
    within = within * within * (3.0 - 2.0 * within);
    vec2 below = mix(hash(cell, frequency), hash(cell + vec2(1.0, 0.0), frequency), within.x);
    vec2 above = mix(hash(cell + vec2(0.0, 1.0), frequency), hash(cell + 1.0, frequency), within.x);
    return 2.0 * mix(below, above, within.y) - 1.0;
}

// The distances in cells to the nearest point and to the second nearest; then the nearest one's hash.
vec4 voronoi(vec2 at, vec2 frequency) {
    vec2 cell = floor(at * frequency), within = at * frequency - cell;
    vec4 found = vec4(8.0, 8.0, 0.0, 0.0);
    for (int index = 0; index < 9; index++) {
        vec2 beside = vec2(index % 3 - 1, index / 3 - 1);
        vec2 chance = hash(cell + beside, frequency);
        vec2 away = beside + 0.1 + 0.8 * chance - within;
        float square = dot(away, away);
        found = square < found.x ? vec4(square, found.x, chance) : vec4(found.x, min(found.y, square), found.zw);
    }
    return vec4(sqrt(found.xy), found.zw);
}
