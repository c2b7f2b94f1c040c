// A space of constant curvature, drawn by a conformal projection. The including bend declares `radius`, and K: 1 or -1.
// A point of the space is (x, y, z, w), with curvature * (x² + y² + z²) + w² = 1.
// x, y and z are in metres, not radii, so that a point stays finite as the curvature tends to 0.

uniform mat4 motion;      // of the whole space, which the explorer steers
uniform bool from_inside; // nothing is then at infinity

const vec4 ORIGIN = vec4(0.0, 0.0, 0.0, 1.0);

float inverse_radius() {
    return amount / (radius > 0.0 ? radius : width / 6.28318530718);
}

float curvature() {
    return K * inverse_radius() * inverse_radius();
}

// Returns cos(angle) and radius * sin(angle) for a distance, or cosh and sinh in hyperbolic space.
// Uses a Taylor series for small angles, which stays finite as the curvature tends to 0.
vec2 cos_sin(float metres) {
    float angle = clamp(metres * inverse_radius(), -26.0, 26.0), square = K * angle * angle;
    vec2 series = 1.0 - square / vec2(2.0, 6.0) * (1.0 - square / vec2(12.0, 20.0) * (1.0 - square / vec2(30.0, 42.0)));
    vec2 whole = K > 0.0 ? vec2(cos(angle), sin(angle)) : vec2(cosh(angle), sinh(angle));
    return abs(angle) < 0.3 ? series * vec2(1.0, metres) : whole / vec2(1.0, inverse_radius());
}

// Translates along one axis, by a rotation (circular or hyperbolic) of the pair (that coordinate, w).
vec2 shifted(vec2 pair, float metres) {
    vec2 turn = cos_sin(metres);
    return turn.x * pair + turn.y * vec2(pair.y, -curvature() * pair.x);
}

// Transforms `point` by the isometry that takes the origin to the flat point p, and then by `motion`.
// p's coordinates are hyperspherical angles times the radius.
// This must agree with CurvedSpace.isometry_at in sandbox/level/geometry/curved_space.py, its CPU equivalent.
vec4 carried_to(vec3 p, vec4 point) {
    point.zw = shifted(point.zw, p.z);
    point.yw = shifted(point.yw, p.y);
    point.xw = shifted(point.xw, p.x);
    return motion * point;
}

// Projects to 3D: stereographically for a sphere, and into the Poincaré ball for hyperbolic space.
vec3 projected(vec4 point) {
    if (point.w >= 0.0) return 2.0 * point.xyz / (1.0 + point.w);
    // An equivalent form for the far hemisphere, which avoids catastrophic cancellation in 1 + w.
    vec3 across = point.xyz + vec3(1e-6, 0.0, 0.0); // the offset gives the antipode a direction
    return 2.0 * across * (1.0 - point.w) / max(curvature() * dot(across, across), 1e-18);
}

// The projection is undistorted at the origin, so a rigid object is unprojected there, and then moved to `foot`.
vec3 bend_rigid(vec3 foot, vec3 offset) {
    float square = 0.25 * curvature() * dot(offset, offset);
    return projected(carried_to(foot, vec4(offset, 1.0 - square) / max(1.0 + square, 1e-6)));
}
