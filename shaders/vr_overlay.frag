// Flat colour for hands and beams; with BB_HUD, a textured panel with rounded corners.
in vec3 v_color;
in vec2 v_uv;

#ifdef BB_HUD
uniform sampler2D u_hud;
uniform vec2 u_size; // of the panel, in corner radii
#endif

out vec4 frag_color;

void main() {
#ifdef BB_HUD
    float signed_distance = length(max((abs(v_uv - 0.5) - 0.5) * u_size + 1.0, 0.0)) - 1.0;
    float coverage = clamp(-signed_distance / max(fwidth(signed_distance), 1e-4), 0.0, 1.0);
    frag_color = vec4(texture(u_hud, v_uv).rgb, 0.88 * coverage);
#else
    frag_color = vec4(v_color, 1.0);
#endif
}
