// A cheap world shader, lit per vertex: for the backdrop, the shadow map, the greybox view, the wireframe and picking.
#include "transform.glsl"
#include "lighting.glsl"
#include "haze.glsl"

uniform vec3 u_eye;
uniform vec3 u_flat_to_sun; // the direction to the sun in flat space, at the player
uniform float u_lit;        // 0 for each object's exact colour
uniform vec4 u_tint;        // blended over the colour, by its alpha

out vec4 v_color; // alpha is the strength of the stripes
out vec3 v_flat_point;
flat out float v_object_id;

#ifdef BB_FRAMES
out vec2 v_uv;
flat out float v_frame;
#endif

void main() {
    v_flat_point = bb_flat_point();
    vec3 bent = bb_project(v_flat_point);
    vec3 color = a_vertex_color.rgb + a_vertex_color.a * a_color.rgb;
    vec3 normal = normalize(a_normal);
    vec3 light = bb_ambient(normal.y, a_surface.y) + bb_sunlight(dot(normal, u_flat_to_sun), a_surface.y);
    v_color = mix(vec4(color, 0.0), vec4(bb_apply_haze(color * light, distance(bent, u_eye)), -a_surface.x), u_lit);
    v_color.rgb = mix(v_color.rgb, u_tint.rgb, u_tint.a);
    v_object_id = a_surface.z + a_color.a;
#ifdef BB_FRAMES
    v_uv = a_uv;
    v_frame = a_frame;
#endif
}
