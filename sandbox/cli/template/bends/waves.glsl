// Waves that stand still while the level runs through them. To try it, set bend.kind to "waves".
uniform float height;     // 1 [0, 4] metres from crest to rest
uniform float wavelength; // 20 [8, 60] metres from crest to crest

vec3 bend(vec3 p) {
    return p + vec3(0.0, amount * height * sin(6.2831853 * p.x / wavelength), 0.0);
}
