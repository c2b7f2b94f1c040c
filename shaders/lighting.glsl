// A warm sun and a cool hemisphere ambient. A glowing surface shows its own colour in the sun, whichever way it faces.
uniform vec3 u_sunlight;
uniform vec3 u_skylight;
uniform vec3 u_bounce_light;

vec3 bb_ambient(float upward, float glow) {
    return mix(mix(u_bounce_light, u_skylight, 0.5 + 0.5 * upward), vec3(0.74, 0.8, 0.88), glow);
}

vec3 bb_sunlight(float sunward, float glow) {
    return mix(u_sunlight * sqrt(clamp(sunward, 0.0, 1.0)), vec3(0.26, 0.2, 0.12), glow);
}
