in vec3 v_color;
in vec3 v_flat_point;
flat in float v_object;

uniform vec4 u_ink; // drawn over the colour, by its alpha

layout(location = 0) out vec4 pixel;
layout(location = 1) out vec4 picked;

void main() {
    pixel = vec4(mix(v_color, u_ink.rgb, u_ink.a), 1.0);
    picked = vec4(v_flat_point, v_object);
}
