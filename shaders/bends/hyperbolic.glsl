// Hyperbolic space, where parallel lines diverge. The level recedes to the rim of the Poincaré disk.
// @curvature negative
// @surroundings flat

uniform float radius; // 0 [0, 40] [0, 10000] metres, the radius of curvature; 0 means the level's width / 2π

const float K = -1.0;

#include "curved.inc"

vec3 bend(vec3 p) {
    return projected(carried_to(p, ORIGIN));
}

// Discards points beyond 25 radii, where the product of three hyperbolic cosines would overflow.
bool shown(vec3 p) {
    return all(lessThan(abs(p) * inverse_radius(), vec3(25.0)));
}
