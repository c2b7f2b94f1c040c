// Depth of field, pass 1: copies the scene, with each pixel's circle of confusion (CoC) in its alpha.
uniform sampler2D u_scene;
uniform sampler2D u_depth;
uniform vec2 u_defocus; // the depth buffer's value at the focus, and the CoC per unit of depth from it

out vec4 frag_color;

const ivec2 NEIGHBOURS[4] = ivec2[](ivec2(1, 0), ivec2(-1, 0), ivec2(0, 1), ivec2(0, -1));
const float DEAD_ZONE = 0.14; // a smaller CoC counts as 0, so that the whole play plane stays sharp

// Returns from -1, in front of the focus, to 1, behind it.
float coc_at(ivec2 texel) {
    float depth = texelFetch(u_depth, clamp(texel, ivec2(0), textureSize(u_depth, 0) - 1), 0).r;
    float defocus = (depth - u_defocus.x) * u_defocus.y;
    return sign(defocus) * clamp((abs(defocus) - DEAD_ZONE) / (1.0 - DEAD_ZONE), 0.0, 1.0);
}

void main() {
    // An antialiased edge has the depth of only one side, so take the smallest CoC among the neighbours.
    ivec2 texel = ivec2(gl_FragCoord.xy);
    float coc = coc_at(texel);
    for (int side = 0; side < 4; side++) {
        float neighbour = coc_at(texel + NEIGHBOURS[side]);
        coc = abs(neighbour) < abs(coc) ? neighbour : coc;
    }
    frag_color = vec4(texelFetch(u_scene, texel, 0).rgb, (128.0 + 127.0 * coc) / 255.0);
}
