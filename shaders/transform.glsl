// From a mesh's vertex to the screen, by way of the bend. Every pass over the world uses this.
// The bend's file shares this scope, hence the prefixes: a_ attribute, u_ uniform, v_ varying, bb_ all else.
uniform float amount;
uniform float width;
#include "bend"

layout(location = 0) in vec3 a_position;
layout(location = 1) in vec3 a_normal;
layout(location = 2) in vec4 a_paint;   // rgb, plus this much of the instance's colour
layout(location = 3) in vec3 a_surface; // strength of its checks, glow, object
layout(location = 4) in vec2 a_uv;
layout(location = 5) in vec3 a_place;   // this and the rest are the instance's: metres from the floating origin
layout(location = 6) in vec3 a_scale;
layout(location = 7) in vec4 a_color;   // and its object
layout(location = 8) in vec4 a_turns;   // cosines of its angles about z and y, then their sines
layout(location = 9) in vec2 a_roll;    // the cosine and sine of its angle about x, if it is rigid

uniform vec3 u_anchor; // metres from the floating origin; where there is none, the anchor serves
uniform mat4 u_view_projection;
uniform vec4 u_window; // the least flat x and z that are drawn, then the most
uniform float u_hand;  // -1 if the bend is a mirror

const float bb_nudge = 0.05; // metres, for finite differences

vec3 bb_turn(vec3 v) {
#ifdef BB_RIGID
    v.yz = a_roll.x * v.yz + a_roll.y * vec2(-v.z, v.y);
#endif
    v.xz = a_turns.y * v.xz + a_turns.w * vec2(-v.z, v.x);
    v.xy = a_turns.x * v.xy + a_turns.z * vec2(-v.y, v.x);
    return v;
}

#ifdef BB_BILLBOARD
// Its flat point is its foot. In place of a normal it has the way from there to this corner, and its phase in the wind.
vec3 bb_flat_point() {
    return (a_place + bb_turn((a_position - vec3(a_normal.xy, 0.0)) * a_scale)) - u_anchor;
}

vec3 bb_flat_normal() {
    return vec3(0.0, 1.0, 0.0);
}
#else
vec3 bb_flat_point() {
    return (a_place + bb_turn(a_position * a_scale)) - u_anchor;
}

vec3 bb_flat_normal() {
    return normalize(bb_turn(a_normal / a_scale));
}
#endif

vec3 bb_unit(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-20));
}

#ifdef BB_RIGID
uniform float u_foot; // the height in the mesh at which it stands
uniform vec4 u_pivot; // with a w of 1, where all the parts of one figure stand instead

// Only its foot goes through the bend; it stands square to the bent ground there.
vec3 bb_bend(vec3 p) {
    vec3 foot = mix(a_place - u_anchor + vec3(0.0, u_foot * a_scale.y, 0.0), u_pivot.xyz, u_pivot.w);
#ifdef BB_OWN_RIGID
    return bend_rigid(foot, p - foot);
#else
    vec2 nudge = vec2(0.25, 0.0);
    vec3 right = bb_unit(bend(foot + nudge.xyy) - bend(foot - nudge.xyy));
    vec3 up = u_hand * bb_unit(cross(bend(foot + nudge.yyx) - bend(foot - nudge.yyx), right));
    return bend(foot) + mat3(right, up, u_hand * cross(right, up)) * (p - foot);
#endif
}
#else
vec3 bb_bend(vec3 p) {
    return bend(p);
}
#endif

// What the bend makes of a metre each of two ways along a surface.
mat2x3 bb_tangents(vec3 p, vec3 bent, vec3 normal) {
    vec3 along = normalize(cross(normal, abs(normal.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0)));
    vec3 across = cross(normal, along);
    return mat2x3(bb_bend(p + bb_nudge * along) - bent, bb_bend(p + bb_nudge * across) - bent) / bb_nudge;
}

vec3 bb_normal(mat2x3 tangents) {
    return u_hand * bb_unit(cross(tangents[0], tangents[1]));
}

#ifdef BB_CURVED
uniform vec2 u_space; // its curvature, and 1 if it is seen from inside

// From inside, the camera takes the space's own points, in which straight lines are straight. So a triangle round
// the antipode is cut by the view like any other, and cannot turn inside out.
vec4 bb_seen(vec3 bent) {
    float square = 0.25 * u_space.x * u_space.y * dot(bent, bent);
    return vec4(bent, 1.0 - square) / max(1.0 + square, 1e-6);
}
#else
vec4 bb_seen(vec3 bent) {
    return vec4(bent, 1.0);
}
#endif

#ifdef BB_BILLBOARD
uniform vec3 u_facing_eye, u_facing_up; // the camera's
uniform vec2 u_wind;                    // its phase, and its strength
uniform float u_grass_reach;            // metres from the anchor at which it has shrunk away

// From its bent foot to this corner. Seen from above it leans back, or it would be edge on.
vec3 bb_corner(vec3 p, vec3 bent) {
    vec3 rise = (bend(p + vec3(0.0, bb_nudge, 0.0)) - bent) / bb_nudge;
    vec3 up = bb_unit(rise), sight = bb_unit(bent - u_facing_eye);
    float steep = dot(up, sight), phase = u_wind.x + a_normal.z + a_roll.y;
    up = bb_unit(up - 0.7 * steep * sight + 0.5 * steep * steep * u_facing_up);
    vec2 corner = a_normal.xy * a_scale.xy * clamp(4.0 - 4.0 * length(p.xz) / u_grass_reach, 0.0, 1.0);
    corner.x += u_wind.y * corner.y * (0.2 * sin(3.0 * phase) + 0.07 * sin(7.0 * phase));
    return length(rise) * (corner.x * u_hand * bb_unit(cross(up, sight)) + corner.y * up);
}
#else
vec3 bb_corner(vec3 p, vec3 bent) {
    return vec3(0.0);
}
#endif

// Sets the vertex's place on the screen, and returns its bent position.
vec3 bb_project(vec3 p) {
    vec3 bent = bb_bend(p);
    bool finite = all(lessThan(abs(bent), vec3(1e18))); // false for NaN too
    bent = finite ? bent : vec3(0.0);
    vec2 inside = clamp(p.xz, u_window.xy, u_window.zw), over = p.xz - u_window.xy, under = u_window.zw - p.xz;
    gl_Position = u_view_projection * bb_seen(bent + bb_corner(p, bent));
#if defined(BB_CURVED) && defined(BB_RIGID)
    // A prop is whole wherever its flat coordinates are; but on the map, it must keep clear of infinity.
    gl_ClipDistance[0] = gl_ClipDistance[1] = 1.0;
    gl_ClipDistance[2] = finite && u_space.x * (1.0 - u_space.y) * dot(bent, bent) < 160.0 ? 1.0 : -1e9;
#else
    gl_ClipDistance[0] = min(over.x, over.y);
    gl_ClipDistance[1] = min(under.x, under.y);
    gl_ClipDistance[2] = !finite ? -1e9 : shown(vec3(inside.x, p.y, inside.y)) ? 1.0 : -1.0;
#endif
    return bent;
}
