// Shared by the bends that wind the level round a vertical axis behind it.

// sin(t) / t. Uses a Taylor series for small angles, where a GPU's sin is too imprecise.
float sinc(float t) {
    float square = t * t;
    return square < 0.25 ? 1.0 - square / 6.0 * (1.0 - square / 20.0 * (1.0 - square / 42.0)) : sin(t) / t;
}

// Bends p round the axis, preserving lengths on the play plane. `curvature` is 1 / radius, and may be 0.
vec3 wound(vec3 p, float curvature) {
    float half_angle = 0.5 * curvature * p.x;
    float half_sinc = sinc(half_angle);
    float chord = p.x * half_sinc * (1.0 - curvature * p.z);
    return vec3(chord * cos(half_angle), p.y, p.z + chord * half_sinc * half_angle);
}
