in vec3 v_color;
in vec2 v_place;

#ifdef BB_SIGN
uniform sampler2D u_lettering;
uniform vec2 u_size; // in radii of its corners
#endif

out vec4 pixel;

void main() {
#ifdef BB_SIGN
    float outside = length(max((abs(v_place - 0.5) - 0.5) * u_size + 1.0, 0.0)) - 1.0;
    pixel = vec4(texture(u_lettering, v_place).rgb, 0.88 * clamp(-outside / max(fwidth(outside), 1e-4), 0.0, 1.0));
#else
    pixel = vec4(v_color, 1.0);
#endif
}
