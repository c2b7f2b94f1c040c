// The second half of depth of field. Each pixel gathers the neighbours whose own blur is wide enough to reach it.
in vec2 v_place;

uniform sampler2D u_picture;
uniform vec2 u_size;    // pixels
uniform float u_widest; // pixels, the radius of the widest blur

out vec4 pixel;

const int TAPS = 32;

// The colour, and the radius of its blur in pixels: below 0 in front of the focus.
vec4 fetched(vec2 at) {
    vec4 texel = texelFetch(u_picture, ivec2(clamp(at, vec2(0.0), u_size - 1.0)), 0);
    return vec4(texel.rgb, u_widest * (255.0 * texel.a - 128.0) / 127.0);
}

void main() {
    vec2 here = v_place * u_size;
    vec4 own = fetched(here);
    vec3 mean = own.rgb;
    for (int tap = 1; tap <= TAPS; tap++) {
        float away = 0.5 + u_widest * pow(float(tap) / float(TAPS), 0.7), angle = 2.399963 * float(tap);
        vec4 other = fetched(here + away * vec2(cos(angle), sin(angle)));
        // What is behind must not spill over the edge of something sharper.
        float reach = other.a > own.a ? min(abs(other.a), 2.0 * abs(own.a)) : abs(other.a);
        mean = mix(mean, other.rgb, clamp(reach - away + 0.5, 0.0, 1.0) / float(tap + 1));
    }
    pixel = vec4(mean, 1.0);
}
