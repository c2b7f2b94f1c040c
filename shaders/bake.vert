// Outputs a mesh's bent vertices through transform feedback, for export.
#include "transform.glsl"

out vec4 v_bent; // w is 1 where the bend shows it
out vec3 v_normal;
out vec3 v_flat_point;
out vec3 v_color;

void main() {
    v_flat_point = bb_flat_point();
    vec3 bent = bb_project(v_flat_point);
    mat2x3 tangents = bb_tangents(v_flat_point, bent, bb_flat_normal());
    v_bent = vec4(bent, gl_ClipDistance[2]);
    v_normal = bb_normal(tangents);
    v_color = a_vertex_color.rgb + a_vertex_color.a * a_color.rgb;
}
