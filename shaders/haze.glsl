uniform vec3 u_horizon;
uniform vec2 u_haze; // metres from the eye at which it starts, and its density for each metre after

vec3 bb_hazed(vec3 color, float distance_from_eye) {
    float thickness = max(distance_from_eye - u_haze.x, 0.0) * u_haze.y;
    return mix(u_horizon, color, 1.0 / (1.0 + thickness));
}
