// Asks the bend about points, through transform feedback. Each point brings its own `amount`.
float amount;
uniform float width;
#include "bend"

layout(location = 0) in vec4 a_question; // a flat point, and the amount

out vec4 v_bent;   // and 1 where it is shown
out vec4 v_viewer; // and 1 if the level scrolls
out float v_angle;

void main() {
    amount = a_question.w;
    v_bent = vec4(bend(a_question.xyz), shown(a_question.xyz) ? 1.0 : 0.0);
    v_viewer = vec4(viewer(), scrolls() ? 1.0 : 0.0);
    v_angle = turn_angle(a_question.xyz);
    gl_Position = vec4(0.0, 0.0, 0.0, 1.0);
}
