// No bend: the level as the physics sees it.

vec3 bend(vec3 p) {
    return p;
}
