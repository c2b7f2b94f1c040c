in vec2 v_local;
in vec2 v_in_atlas;
flat in vec3 v_shape;
flat in vec4 v_color;

uniform sampler2D u_atlas;

out vec4 pixel;

void main() {
    vec2 beyond = abs(v_local) - v_shape.xy + v_shape.z;
    float outside = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - v_shape.z;
    float cover = clamp(0.5 - outside, 0.0, 1.0) * texelFetch(u_atlas, ivec2(v_in_atlas), 0).r;
    pixel = vec4(v_color.rgb, v_color.a * cover);
}
