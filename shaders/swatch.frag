// Renders one period of a procedural pattern, for export.
#include "materials.glsl"

in vec2 v_uv;

uniform float u_headroom; // an image cannot hold a factor above 1

out vec4 frag_color;

void main() {
    frag_color = vec4(material(v_uv * u_period) / u_headroom, 1.0);
}
