// The 2D canvas: each shape is a rounded box, antialiased by its signed distance, times the glyph atlas.
in vec2 v_local;
in vec2 v_atlas_texel;
flat in vec3 v_shape;
flat in vec4 v_color;

uniform sampler2D u_atlas;

out vec4 frag_color;

void main() {
    vec2 beyond = abs(v_local) - v_shape.xy + v_shape.z;
    float signed_distance = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - v_shape.z;
    float coverage = clamp(0.5 - signed_distance, 0.0, 1.0) * texelFetch(u_atlas, ivec2(v_atlas_texel), 0).r;
    frag_color = vec4(v_color.rgb, v_color.a * coverage);
}
