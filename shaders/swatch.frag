// A square of a material that repeats, for export.
#include "materials.glsl"

in vec2 v_place;

uniform float u_headroom; // an image cannot hold a factor above 1

out vec4 pixel;

void main() {
    pixel = vec4(material(v_place * u_period) / u_headroom, 1.0);
}
