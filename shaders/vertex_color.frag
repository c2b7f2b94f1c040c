in vec4 v_color;
in vec3 v_flat_point;
flat in float v_object;

uniform vec4 u_ink; // drawn over the colour, by its alpha

layout(location = 0) out vec4 pixel;
layout(location = 1) out vec4 picked;

void main() {
    float wave = 0.5 - 2.0 * abs(fract((v_flat_point.y + v_flat_point.z) * 0.5 + 0.25) - 0.5);
    vec3 color = v_color.rgb * (1.0 + v_color.a * clamp(wave * 16.0, -1.0, 1.0));
    pixel = vec4(mix(color, u_ink.rgb, u_ink.a), 1.0);
    picked = vec4(v_flat_point, v_object);
}
