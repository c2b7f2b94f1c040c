// Depth of field. Each pixel gathers the neighbours whose own blur is wide enough to reach it.
in vec2 v_place;

uniform sampler2D u_picture;
uniform sampler2D u_depth;
uniform vec2 u_size;     // pixels
uniform vec2 u_defocus;  // the depth buffer's value in focus, and the share of the widest blur for each unit off it
uniform float u_widest;  // pixels, the radius of that

out vec4 pixel;

const int TAPS = 40;
const float SHARP = 0.14; // of the widest blur; less is left sharp, so that the whole play plane is

// The radius in pixels: below 0 in front of the focus, and above 0 behind it.
float blur_at(ivec2 at) {
    float share = (texelFetch(u_depth, at, 0).r - u_defocus.x) * u_defocus.y;
    return u_widest * sign(share) * clamp((abs(share) - SHARP) / (1.0 - SHARP), 0.0, 1.0);
}

void main() {
    vec2 here = v_place * u_size;
    float own = blur_at(ivec2(here));
    vec3 sum = texelFetch(u_picture, ivec2(here), 0).rgb;
    for (int tap = 1; tap <= TAPS; tap++) {
        float away = 0.5 + u_widest * pow(float(tap) / float(TAPS), 0.7), angle = 2.399963 * float(tap);
        ivec2 there = ivec2(clamp(here + away * vec2(cos(angle), sin(angle)), vec2(0.0), u_size - 1.0));
        float other = blur_at(there);
        // What is behind must not spill over the edge of something sharper.
        float reach = other > own ? min(abs(other), 2.0 * abs(own)) : abs(other);
        sum += mix(sum / float(tap), texelFetch(u_picture, there, 0).rgb, clamp(reach - away + 0.5, 0.0, 1.0));
    }
    pixel = vec4(sum / float(TAPS + 1), 1.0);
}
