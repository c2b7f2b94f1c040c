// The 2D canvas: lines, dots, boxes, glyphs and quads, from the top left. A shape's four vertices are identical.
layout(location = 0) in vec4 a_ends;  // the ends of the shape's centre line
layout(location = 1) in vec4 a_shape; // half width, extension past the ends, corner radius, kind
layout(location = 2) in vec4 a_color;
layout(location = 3) in vec4 a_extra; // a glyph's left, top, right and bottom in the atlas; a quad's other corners

uniform vec2 u_size;
uniform float u_density; // pixels per point

out vec2 v_local;
out vec2 v_atlas_texel;
flat out vec3 v_shape;
flat out vec4 v_color;

const float SMOOTH = 0.0, GLYPH = 1.0, QUAD = 2.0;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, (gl_VertexID >> 1) & 1);
    vec4 ends = a_ends * u_density;
    vec2 along = ends.zw - ends.xy;
    float span = length(along);
    along = span > 1e-4 ? along / span : vec2(1.0, 0.0);
    v_shape = vec3(0.5 * span + a_shape.y * u_density, a_shape.xz * u_density);

    bool antialiased = a_shape.w == SMOOTH; // padded by a pixel for the soft edge
    vec2 local = (2.0 * corner - 1.0) * (v_shape.xy + (antialiased ? 1.0 : 0.0));
    vec2 position = 0.5 * (ends.xy + ends.zw) + along * local.x + vec2(-along.y, along.x) * local.y;
    if (a_shape.w == QUAD) {
        position = corner.y > 0.5 ? mix(a_extra.xy, a_extra.zw, corner.x) * u_density : mix(ends.xy, ends.zw, corner.x);
    }
    v_local = antialiased ? local : vec2(0.0);
    v_shape = antialiased ? v_shape : vec3(1.0, 1.0, 0.0);
    v_atlas_texel = a_shape.w == GLYPH ? mix(a_extra.xy, a_extra.zw, corner) : vec2(0.5);
    v_color = a_color;
    gl_Position = vec4(position / u_size * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0);
}
