// Noise that repeats after `u_period` units, so that a loop's seam does not show and distance costs no precision.
// Frequencies must be whole numbers.
uniform vec2 u_period;

// Returns two values from 0 to 1. An integer hash is the same on every GPU, which the usual sin() one is not.
vec2 hash(vec2 cell, vec2 frequency) {
    uvec2 wrapped = uvec2(ivec2(mod(cell + 0.5, u_period * frequency)));
    uint mixed = wrapped.x * 0x9E3779B1u + wrapped.y * 0x85EBCA77u + 0x27D4EB2Fu;
    mixed = (mixed ^ (mixed >> 15)) * 0x2C1B3C6Du;
    mixed ^= mixed >> 13;
    return vec2(ivec2(mixed & 0xFFFFu, mixed >> 16)) / 65535.0;
}

// Returns two channels of value noise, from -1 to 1.
vec2 noise(vec2 uv, vec2 frequency) {
    vec2 cell = floor(uv * frequency), within = uv * frequency - cell;
    within = within * within * (3.0 - 2.0 * within);
    vec2 below = mix(hash(cell, frequency), hash(cell + vec2(1.0, 0.0), frequency), within.x);
    vec2 above = mix(hash(cell + vec2(0.0, 1.0), frequency), hash(cell + 1.0, frequency), within.x);
    return 2.0 * mix(below, above, within.y) - 1.0;
}

// Returns the distances in cells to the nearest and second nearest points, then the nearest one's hash.
vec4 voronoi(vec2 uv, vec2 frequency) {
    vec2 cell = floor(uv * frequency), within = uv * frequency - cell;
    vec4 result = vec4(8.0, 8.0, 0.0, 0.0);
    for (int index = 0; index < 9; index++) {
        vec2 neighbour = vec2(index % 3 - 1, index / 3 - 1);
        vec2 random = hash(cell + neighbour, frequency);
        vec2 offset = neighbour + 0.1 + 0.8 * random - within;
        float distance_squared = dot(offset, offset);
        result = distance_squared < result.x ? vec4(distance_squared, result.x, random)
                                             : vec4(result.x, min(result.y, distance_squared), result.zw);
    }
    return vec4(sqrt(result.xy), result.zw);
}
