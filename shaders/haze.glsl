// Haze and fog, which both blend towards the horizon's colour with distance.
uniform vec3 u_horizon;
uniform vec2 u_haze; // the distance in metres at which it starts, and its density per metre

#ifdef BB_FOG
uniform vec3 u_fog; // the distance in metres at which it starts, 1 / its depth, and its height in the sky

float bb_fog_visibility(float distance_from_eye) {
    float clear = clamp(1.0 - (distance_from_eye - u_fog.x) * u_fog.y, 0.0, 1.0);
    return clear * clear * (3.0 - 2.0 * clear);
}

float bb_fog_height() {
    return u_fog.z;
}
#else
float bb_fog_visibility(float distance_from_eye) {
    return 1.0;
}

float bb_fog_height() {
    return 0.0;
}
#endif

// Returns the share of a surface's own colour that is seen. `haze` is as u_haze.
float bb_clarity(float distance_from_eye, vec2 haze) {
    return bb_fog_visibility(distance_from_eye) / (1.0 + max(distance_from_eye - haze.x, 0.0) * haze.y);
}

vec3 bb_apply_haze(vec3 color, float distance_from_eye) {
    return mix(u_horizon, color, bb_clarity(distance_from_eye, u_haze));
}
