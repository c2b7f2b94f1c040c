// The world at little cost: for the backdrop, the shadow map, the greybox view, the wireframe and picking.
#include "transform.glsl"
#include "lighting.glsl"
#include "haze.glsl"

uniform vec3 u_eye;
uniform vec3 u_flat_to_sun; // the sun as it stands to the unbent level at the player
uniform float u_lit;        // 0 for each object's exact colour

out vec4 v_color; // and the strength of its stripes
out vec3 v_flat_point;
flat out float v_object;

void main() {
    v_flat_point = bb_flat_point();
    vec3 bent = bb_project(v_flat_point);
    vec3 color = a_paint.rgb + a_paint.a * a_color.rgb;
    vec3 normal = normalize(a_normal);
    vec3 light = bb_shade(normal.y, a_surface.y) + bb_sun(dot(normal, u_flat_to_sun), a_surface.y);
    v_color = mix(vec4(color, 0.0), vec4(bb_hazed(color * light, distance(bent, u_eye)), -a_surface.x), u_lit);
    v_object = a_surface.z + a_color.a;
}
