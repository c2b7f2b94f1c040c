// Evaluates the bend at given points, through transform feedback. Each point has its own `amount`.
float amount;
uniform float width;
#include "bend"

layout(location = 0) in vec4 a_input; // a flat point, and the amount

out vec4 v_bent;   // w is shown()
out vec4 v_viewer; // w is scrolls()
out float v_angle;

void main() {
    amount = a_input.w;
    v_bent = vec4(bend(a_input.xyz), shown(a_input.xyz) ? 1.0 : 0.0);
    v_viewer = vec4(viewer(), scrolls() ? 1.0 : 0.0);
    v_angle = turn_angle(a_input.xyz);
    gl_Position = vec4(0.0, 0.0, 0.0, 1.0);
}
