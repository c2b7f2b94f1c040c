// The VR overlay: hands, pointer beams and the HUD panel. None of it is bent.
layout(location = 0) in vec3 a_position;
layout(location = 1) in vec3 a_normal;
layout(location = 2) in vec4 a_vertex_color; // rgb, and the weight of u_color that is added

uniform mat4 u_to_clip;
uniform mat3 u_normal_matrix; // the rotation into play space
uniform vec4 u_color;         // alpha is the strength of the shading

out vec3 v_color;
out vec2 v_uv;

void main() {
    float light = 0.78 + 0.26 * dot(u_normal_matrix * normalize(a_normal), vec3(-0.3, 0.85, -0.43));
    v_color = (a_vertex_color.rgb + a_vertex_color.a * u_color.rgb) * mix(1.0, light, u_color.a);
    v_uv = a_position.xy + 0.5;
    gl_Position = u_to_clip * vec4(a_position, 1.0);
}
