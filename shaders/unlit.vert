// The world without light: for the shadow map, the greybox view, the wireframe and picking.
#include "place.glsl"

out vec3 v_color;
out vec3 v_flat_point;
flat out float v_object;

void main() {
    v_flat_point = bb_flat_point();
    bb_project(v_flat_point);
    v_color = a_paint.rgb + a_paint.a * a_color.rgb;
    v_object = a_surface.z + a_color.a;
}
