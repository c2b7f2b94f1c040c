// Adds one eye, or one face of a cube, to the picture.
in vec2 v_place;

uniform sampler2D u_shot;
uniform mat3 u_colors;
uniform vec4 u_crop; // the corner and the size of the part that is shown, from 0 to 1

#ifdef BB_PANORAMA
uniform mat3 u_into_face;
uniform float u_spread;
#endif

out vec4 pixel;

void main() {
#ifdef BB_PANORAMA
    vec2 on_map = u_crop.xy + v_place * u_crop.zw - 0.5;
    if (max(abs(on_map.x), abs(on_map.y)) > 0.5) discard;
    vec2 angles = on_map * vec2(6.28318530718, 3.14159265359);
    vec3 ray = u_into_face * vec3(cos(angles.y) * sin(angles.x), sin(angles.y), cos(angles.y) * cos(angles.x));
    if (ray.z < 0.999 * max(abs(ray.x), abs(ray.y))) discard;
    vec2 at = 0.5 + 0.5 * ray.xy / (ray.z * u_spread);
#else
    vec2 at = u_crop.xy + v_place * u_crop.zw;
#endif
    pixel = vec4(u_colors * textureLod(u_shot, at, 0.0).rgb, 1.0);
}
