// The level corkscrews about a line along x. It is upright only where the player is.
// @surroundings flat

uniform float rate; // 3 [-15, 15] [-90, 90] degrees per metre along the level
uniform float axis; // 1 [-5, 10] [-1000, 1000] metres from the ground up to the line that it turns about

vec3 bend(vec3 p) {
    float angle = amount * radians(rate) * p.x;
    vec2 arm = vec2(p.y - axis, p.z);
    return p + vec3(0.0, (cos(angle) - 1.0) * arm + sin(angle) * vec2(-arm.y, arm.x));
}
