// Composites one subview into the output: an eye, or one cube face of an equirectangular panorama.
in vec2 v_uv;

uniform sampler2D u_subview;
uniform mat3 u_color_matrix;
uniform vec4 u_crop; // the corner and the size of the region that is shown, from 0 to 1

#ifdef BB_PANORAMA
uniform mat3 u_to_face;
uniform float u_face_half_size;
#endif

out vec4 frag_color;

void main() {
#ifdef BB_PANORAMA
    vec2 on_map = u_crop.xy + v_uv * u_crop.zw - 0.5;
    if (max(abs(on_map.x), abs(on_map.y)) > 0.5) discard;
    vec2 angles = on_map * vec2(6.28318530718, 3.14159265359);
    vec3 ray = u_to_face * vec3(cos(angles.y) * sin(angles.x), sin(angles.y), cos(angles.y) * cos(angles.x));
    if (ray.z < 0.999 * max(abs(ray.x), abs(ray.y))) discard;
    vec2 uv = 0.5 + 0.5 * ray.xy / (ray.z * u_face_half_size);
#else
    vec2 uv = u_crop.xy + v_uv * u_crop.zw;
#endif
    frag_color = vec4(u_color_matrix * textureLod(u_subview, uv, 0.0).rgb, 1.0);
}
