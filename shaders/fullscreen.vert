// One triangle that covers the viewport, at the far plane.
out vec2 v_uv; // from 0 to 1

void main() {
    vec2 corner = vec2(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0);
    v_uv = 0.5 * corner + 0.5;
    gl_Position = vec4(corner, 1.0, 1.0);
}
