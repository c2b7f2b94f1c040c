// Shared by the bends that wind the level round an upright axis behind it.

// sin(t) / t. The series serves small angles, where a GPU's sin has too few correct digits.
float sinc(float t) {
    float square = t * t;
    return square < 0.25 ? 1.0 - square / 6.0 * (1.0 - square / 20.0 * (1.0 - square / 42.0)) : sin(t) / t;
}

// Lengths on the play plane stay true. `curvature` is one over the radius, and may be 0.
vec3 wound(vec3 p, float curvature) {
    float half_angle = 0.5 * curvature * p.x;
    float half_sinc = sinc(half_angle);
    float chord = p.x * half_sinc * (1.0 - curvature * p.z);
    return vec3(chord * cos(half_angle), p.y, p.z + chord * half_sinc * half_angle);
}
