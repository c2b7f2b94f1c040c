// Depth of field, pass 2: each pixel gathers the neighbours whose circle of confusion covers it.
in vec2 v_uv;

uniform sampler2D u_scene;
uniform vec2 u_size;        // pixels
uniform float u_max_radius; // pixels

out vec4 frag_color;

const int TAPS = 32;

// Returns the colour, and the circle of confusion's radius in pixels: negative in front of the focus.
vec4 fetch(vec2 at) {
    vec4 texel = texelFetch(u_scene, ivec2(clamp(at, vec2(0.0), u_size - 1.0)), 0);
    return vec4(texel.rgb, u_max_radius * (255.0 * texel.a - 128.0) / 127.0);
}

void main() {
    vec2 position = v_uv * u_size;
    vec4 centre = fetch(position);
    vec3 mean = centre.rgb;
    for (int tap = 1; tap <= TAPS; tap++) {
        float offset = 0.5 + u_max_radius * pow(float(tap) / float(TAPS), 0.7), angle = 2.399963 * float(tap);
        vec4 other = fetch(position + offset * vec2(cos(angle), sin(angle)));
        // The background must not bleed over a sharper foreground edge.
        float radius = other.a > centre.a ? min(abs(other.a), 2.0 * abs(centre.a)) : abs(other.a);
        mean = mix(mean, other.rgb, clamp(radius - offset + 0.5, 0.0, 1.0) / float(tap + 1));
    }
    frag_color = vec4(mean, 1.0);
}
