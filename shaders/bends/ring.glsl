// The level bent round the viewer, who stands at the centre.
// @anchor fixed

uniform float radius;    // 0 [0, 40] [0, 10000] metres from the centre to the play plane; 0 means one turn / 2π, which keeps widths true
uniform float turn;      // 0 [0, 256] [0, 100000] metres of level in one turn; 0 means the level's width
uniform bool keep_shape; // false scale height and depth with width, so that squares stay square at any radius
uniform bool scroll;     // false keep the player in front, and slide the level through the ring

uniform bool level_loops;
uniform bool level_open;

const float TAU = 6.28318530718;

float turn_length() {
    return turn > 0.0 ? turn : width;
}

float ring_radius() {
    return radius > 0.0 ? radius : turn_length() / TAU;
}

// How much the play plane is stretched along x.
float stretch() {
    return 1.0 + amount * (TAU * ring_radius() / turn_length() - 1.0);
}

// sin(t) / t. Uses a Taylor series for small angles, where a GPU's sin is too imprecise.
float sinc(float t) {
    float square = t * t;
    return square < 0.25 ? 1.0 - square / 6.0 * (1.0 - square / 20.0 * (1.0 - square / 42.0)) : sin(t) / t;
}

// The angle round the ring in radians, which the diagram labels θ.
float turn_angle(vec3 p) {
    return amount * stretch() * p.x / ring_radius();
}

// Maps x to a circular arc. As `amount` falls, the curvature tends to 0 and the ring unrolls.
vec3 bend(vec3 p) {
    float along = stretch() * p.x;
    float half_angle = 0.5 * turn_angle(p);
    float half_sinc = sinc(half_angle);
    float half_sin = half_sinc * half_angle;
    float half_cos = cos(half_angle);
    vec2 across = keep_shape ? p.yz * stretch() : p.yz;
    float chord = along * half_sinc + 2.0 * across.y * half_sin;
    return vec3(chord * half_cos, across.x, across.y - chord * half_sin);
}

// Whether the anchor follows the player. It must if the level is open, is longer than one turn, or loops in less:
// a fixed ring would then overlap itself, or have a gap at the seam.
bool scrolls() {
    float spare = turn_length() - width;
    return scroll || level_open || spare < -0.001 || (level_loops && spare > 0.001);
}

bool shown(vec3 p) {
    float depth = keep_shape ? p.z * stretch() : p.z;
    bool before_centre = -depth * amount <= ring_radius();
    return before_centre && (!scrolls() || abs(turn_angle(p)) <= 0.5 * TAU + 1e-5);
}

vec3 viewer() {
    return vec3(0.0, 0.0, -ring_radius());
}
