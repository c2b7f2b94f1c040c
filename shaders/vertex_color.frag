// Outputs the vertex colour, and for picking the flat position and the object ID.
in vec4 v_color;
in vec3 v_flat_point;
flat in float v_object_id;

layout(location = 0) out vec4 frag_color;
layout(location = 1) out vec4 pick_output;

#ifdef BB_FRAMES
#include "sprite_frames.glsl"
in vec2 v_uv;
#endif

void main() {
#ifdef BB_FRAMES
    if (sprite_texel(v_uv).a < 0.5) discard; // so that its shadow and its silhouette have its shape
#endif
    float wave = 0.5 - 2.0 * abs(fract((v_flat_point.y + v_flat_point.z) * 0.5 + 0.25) - 0.5);
    frag_color = vec4(v_color.rgb * (1.0 + v_color.a * clamp(wave * 16.0, -1.0, 1.0)), 1.0);
    pick_output = vec4(v_flat_point, v_object_id);
}
