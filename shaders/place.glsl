// From a mesh's vertex to the screen, by way of the bend. Every pass over the world uses this.
uniform float amount;
uniform float width;
#include "bend"

layout(location = 0) in vec3 a_position;
layout(location = 1) in vec3 a_normal;
layout(location = 2) in vec4 a_paint;   // rgb, plus this much of the instance's colour
layout(location = 3) in vec3 a_surface; // pattern strength, glow, object
layout(location = 4) in vec3 a_place;   // this and the rest are the instance's: metres from the anchor
layout(location = 5) in vec3 a_scale;
layout(location = 6) in vec4 a_color;   // and its object
layout(location = 7) in vec4 a_turns;   // cosines of its angles about z and y, then their sines

uniform mat4 u_view_projection;
uniform vec3 u_window; // the least and the most flat x that is drawn, and 1 to cut there

vec3 bb_turn(vec3 v) {
    v.xz = a_turns.y * v.xz + a_turns.w * vec2(-v.z, v.x);
    v.xy = a_turns.x * v.xy + a_turns.z * vec2(-v.y, v.x);
    return v;
}

vec3 bb_flat_point() {
    return a_place + bb_turn(a_position * a_scale);
}

// Sets the vertex's place on the screen, and returns its bent position.
vec3 bb_project(vec3 p) {
    vec3 bent = bend(p);
    gl_Position = u_view_projection * vec4(bent, 1.0);
    gl_ClipDistance[0] = mix(1.0, p.x - u_window.x, u_window.z);
    gl_ClipDistance[1] = mix(1.0, u_window.y - p.x, u_window.z);
    gl_ClipDistance[2] = shown(vec3(clamp(p.x, u_window.x, u_window.y), p.yz)) ? 1.0 : -1.0;
    return bent;
}
