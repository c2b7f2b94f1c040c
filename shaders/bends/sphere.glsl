// Spherical space, where every straight line is a closed loop. A looped level closes into a great circle.
// @curvature positive
// @surroundings flat

uniform float radius; // 0 [0, 40] [0, 10000] metres, the radius of the space; 0 means the level's width / 2π

const float K = 1.0;

#include "curved.inc"

vec3 bend(vec3 p) {
    return projected(carried_to(p, ORIGIN));
}

// Discards points past half a turn or a pole, where the coordinates overlap themselves. From outside, also discards
// points near the antipode, which projects to infinity.
bool shown(vec3 p) {
    bool unfolded = all(lessThanEqual(abs(p) * inverse_radius(), vec3(3.1417, 1.5708, 1.5708)));
    return unfolded && (from_inside || carried_to(p, ORIGIN).w > -0.95);
}
