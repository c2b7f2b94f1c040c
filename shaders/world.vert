// Places a mesh in the flat level, bends it, and lights it.
// The bend's file shares this scope, hence the prefixes: a_ attribute, u_ uniform, v_ varying, bb_ function.
#include "place.glsl"
#include "light.glsl"

uniform vec3 u_eye;
uniform mat4 u_shadow_matrix;
uniform float u_shadow_lift; // metres
uniform vec3 u_to_sun;
uniform vec3 u_up;
uniform vec2 u_checks; // x: the anchor's place in the pattern, in metres; y: checks to a metre

out vec3 v_shade;
out vec3 v_sun;
out vec3 v_from_eye;
out vec3 v_in_shadow_map;
out vec3 v_pattern; // two coordinates and a strength

const float bb_nudge = 0.05; // metres, for finite differences

vec3 bb_bent_normal(vec3 flat_point, vec3 bent, vec3 normal) {
    vec3 along = normalize(cross(normal, abs(normal.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0)));
    vec3 across = cross(normal, along);
    vec3 found = cross(bend(flat_point + bb_nudge * along) - bent, bend(flat_point + bb_nudge * across) - bent);
    return found * inversesqrt(max(dot(found, found), 1e-20));
}

void main() {
    vec3 flat_point = bb_flat_point();
    vec3 bent = bb_project(flat_point);
    vec3 normal = bb_bent_normal(flat_point, bent, normalize(bb_turn(a_normal / a_scale)));
    vec3 color = a_paint.rgb + a_paint.a * a_color.rgb;

    v_shade = color * bb_shade(dot(normal, u_up), a_surface.y);
    v_sun = color * bb_sun(dot(normal, u_to_sun), a_surface.y);
    v_from_eye = bent - u_eye;
    // Looking up a little way off the surface keeps it from shadowing itself.
    v_in_shadow_map = (u_shadow_matrix * vec4(bent + u_shadow_lift * normal, 1.0)).xyz * 0.5 + 0.5;
    float check = a_surface.x < 0.0 ? 0.5 : (flat_point.x + u_checks.x) * u_checks.y; // below 0: stripes
    v_pattern = vec3(check, flat_point.y + flat_point.z, abs(a_surface.x));
}
