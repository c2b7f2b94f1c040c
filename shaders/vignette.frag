// Multiplied into the picture.
in vec2 v_place;

uniform float u_strength;

out vec4 pixel;

void main() {
    vec2 from_centre = v_place - 0.5;
    float shade = u_strength * smoothstep(0.05, 0.62, dot(from_centre, from_centre));
    pixel = vec4(1.0 - shade * vec3(0.95, 0.9, 0.75), 1.0); // towards dark blue, since grey looks dirty
}
