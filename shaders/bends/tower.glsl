// The level wound round the outside of a cylinder, which turns as the player runs.
// @surroundings flat

uniform float turn; // 0 [0, 256] [0, 100000] metres of level in one turn; 0 means the level's width

#include "winding.inc"

float curvature() {
    return amount * 6.28318530718 / (turn > 0.0 ? turn : width);
}

vec3 bend(vec3 p) {
    return wound(p, curvature());
}

// Draws one turn, and discards points beyond the axis.
bool shown(vec3 p) {
    return abs(p.x) * curvature() <= 3.14160 && p.z * curvature() <= 1.0;
}
