// What a VR player brings along: hands, their beams and a sign. None of it is bent.
layout(location = 0) in vec3 a_position;
layout(location = 1) in vec3 a_normal;
layout(location = 2) in vec4 a_paint; // rgb, plus this much of u_color

uniform mat4 u_to_screen;
uniform mat3 u_to_room; // its turn alone
uniform vec4 u_color;   // and how much it is shaded

out vec3 v_color;
out vec2 v_place;

void main() {
    float light = 0.78 + 0.26 * dot(u_to_room * normalize(a_normal), vec3(-0.3, 0.85, -0.43));
    v_color = (a_paint.rgb + a_paint.a * u_color.rgb) * mix(1.0, light, u_color.a);
    v_place = a_position.xy + 0.5;
    gl_Position = u_to_screen * vec4(a_position, 1.0);
}
