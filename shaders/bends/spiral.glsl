// A long level as a helix that rises to the right, seen from outside.
// @surroundings flat

uniform float turn; // 48 [16, 128] [2, 100000] metres of level in one turn
uniform float rise; // 9 [-20, 20] [-1000, 1000] metres gained in one turn

uniform bool level_floor;
uniform bool level_terrain;

#include "winding.inc"

float curvature() {
    return amount * 6.28318530718 / turn;
}

vec3 bend(vec3 p) {
    return wound(p, curvature()) + vec3(0.0, amount * rise * p.x / turn, 0.0);
}

// Discards points beyond the axis. A floor or terrain is limited to one turn, since the next turn would hide it.
bool shown(vec3 p) {
    return p.z * curvature() <= 1.0 && !((level_floor || level_terrain) && abs(p.x) * curvature() > 3.14160);
}
