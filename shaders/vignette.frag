// The vignette, which is multiplied into the frame.
in vec2 v_uv;

uniform float u_strength;

out vec4 frag_color;

void main() {
    vec2 from_centre = v_uv - 0.5;
    float shade = u_strength * smoothstep(0.05, 0.62, dot(from_centre, from_centre));
    frag_color = vec4(1.0 - shade * vec3(0.95, 0.9, 0.75), 1.0); // towards dark blue, since grey looks dirty
}
