uniform vec3 u_horizon;
uniform vec2 u_haze; // metres from the eye at which it starts, and its density for each metre after

#ifdef BB_FOG
uniform vec3 u_fog; // metres from the eye at which it starts, one over its depth, and how far it climbs the sky

float bb_clearness(float distance_from_eye) {
    float clear = clamp(1.0 - (distance_from_eye - u_fog.x) * u_fog.y, 0.0, 1.0);
    return clear * clear * (3.0 - 2.0 * clear);
}

float bb_fog_height() {
    return u_fog.z;
}
#else
float bb_clearness(float distance_from_eye) {
    return 1.0;
}

float bb_fog_height() {
    return 0.0;
}
#endif

vec3 bb_hazed(vec3 color, float distance_from_eye) {
    float thickness = max(distance_from_eye - u_haze.x, 0.0) * u_haze.y;
    return mix(u_horizon, color, bb_clearness(distance_from_eye) / (1.0 + thickness));
}
