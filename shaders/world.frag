// The light is worked out for each vertex; only shadow, pattern and haze are left for each pixel.
#include "haze.glsl"

in vec3 v_shade;
in vec3 v_sun;
in vec3 v_from_eye;
in vec3 v_in_shadow_map;
in vec3 v_pattern;

out vec4 pixel;

#ifdef BB_SHADOWS
uniform sampler2DShadow u_shadow_map;
uniform float u_shadow_texel;

float sunlit() {
    vec3 at = v_in_shadow_map;
#ifdef BB_SOFT_EDGES
    vec3 one = vec3(0.9, 0.4, 0.0) * u_shadow_texel, other = vec3(-one.y, one.x, 0.0);
    float lit = texture(u_shadow_map, at + one) + texture(u_shadow_map, at - one);
    lit = 0.25 * (lit + texture(u_shadow_map, at + other) + texture(u_shadow_map, at - other));
#else
    float lit = texture(u_shadow_map, at); // each look-up costs the software renderer 3 ms a frame
#endif
    // Shadows fade out towards the edge of their map, instead of ending in a line.
    vec2 from_centre = abs(at.xy - 0.5);
    return max(lit, clamp(max(from_centre.x, from_centre.y) * 12.0 - 5.0, 0.0, 1.0));
}
#else
float sunlit() {
    return 1.0;
}
#endif

// From -1 to 1, and fading to 0 where the checks are smaller than a pixel.
float checks(vec2 at) {
    vec2 wave = 0.5 - 2.0 * abs(fract(at * 0.5 + 0.25) - 0.5);
    vec2 edge = clamp(2.0 * wave / (fwidth(at) + 0.02), -1.0, 1.0);
    return edge.x * edge.y;
}

// A texel's colour is multiplied by its alpha, so that no fringe shows. A shader that can discard is slower even where
// it does not, so only an image with holes gets one.
vec3 solid(vec4 texel) {
#ifdef BB_HOLES
    if (texel.a < 0.5) discard;
    return texel.rgb / texel.a;
#else
    return texel.rgb;
#endif
}

#if defined(BB_HEAT)
in vec2 v_stretches;

uniform mat3 u_heat; // the colours for half the length, the true length, and twice the length

vec3 surface() {
    float worst = clamp(v_stretches.x > -v_stretches.y - 0.002 ? v_stretches.x : v_stretches.y, -1.0, 1.0);
    vec3 color = mix(u_heat[1], worst < 0.0 ? u_heat[0] : u_heat[2], abs(worst));
    return color * (1.0 + v_pattern.z * checks(v_pattern.xy));
}
#elif defined(BB_ATLAS)
#include "noise.glsl"

uniform sampler2DArray u_image; // a layer for each tile, so that none can bleed into another
uniform vec2 u_atlas;           // how many tiles, and 1 if they may be turned
uniform vec4 u_atlas_mean;

vec3 surface() {
    // The slopes are those of the unbroken coordinates: at a cell's edge, its own would choose the smallest mipmap.
    vec2 at = v_pattern.xy, across = dFdx(at), down = dFdy(at), cell = floor(at), chance = hash(cell, vec2(1.0));
    vec2 within = at - cell - 0.5;
    within *= u_atlas.y > 0.0 && chance.y > 0.5 ? -1.0 : 1.0;
    within = u_atlas.y > 0.0 && fract(2.0 * chance.y) > 0.5 ? vec2(-within.y, within.x) : within;
    float tile = min(floor(chance.x * u_atlas.x), u_atlas.x - 1.0);
    vec4 texel = textureGrad(u_image, vec3(within + 0.5, tile), across, down);
    // Where cells are no larger than pixels, the choice itself would sparkle.
    texel = mix(texel, u_atlas_mean, clamp(3.0 * max(length(across), length(down)) - 0.75, v_pattern.z, 1.0));
    return solid(texel);
}
#elif defined(BB_ART) || defined(BB_SPRITE)
uniform sampler2D u_image;
#elif defined(BB_IMAGE)
uniform sampler2D u_image;

vec3 surface() {
    return solid(texture(u_image, v_pattern.xy));
}
#elif defined(BB_MAPPED)
#include "materials.glsl"

vec3 surface() {
    return mix(material(v_pattern.xy), vec3(1.0), v_pattern.z);
}
#else
vec3 surface() {
    return vec3(1.0 + v_pattern.z * checks(v_pattern.xy));
}
#endif

#ifdef BB_REACH
in vec3 v_reach;

uniform sampler2D u_reach;
uniform float u_reach_floor;

// A whole floor in the colour of a ledge would drown the picture.
vec3 tinted(vec3 color) {
    float reached = smoothstep(0.3, 0.7, texture(u_reach, v_reach.xy).r) * step(v_reach.z, 0.9);
    vec3 violet = vec3(0.66, 0.36, 1.0) * (0.45 + 0.75 * dot(color, vec3(0.3, 0.55, 0.15)));
    return mix(color, violet, reached * mix(0.68, 0.45, u_reach_floor));
}
#else
vec3 tinted(vec3 color) {
    return color;
}
#endif

#if defined(BB_ART) || defined(BB_SPRITE)
void main() {
    vec4 texel = texture(u_image, v_pattern.xy, -0.3); // so that life size counts as magnified, and is crisp
#ifdef BB_SPRITE
    if (texel.a < 0.5) discard; // it is drawn among solid things, in no order
    float cover = 1.0;
#else
    float cover = texel.a * v_pattern.z;
#endif
    pixel = vec4(bb_hazed(tinted(v_shade * texel.rgb / max(texel.a, 1e-3)), length(v_from_eye)), cover);
}
#else
void main() {
    vec3 color = tinted((v_shade + v_sun * sunlit()) * surface());
    pixel = vec4(bb_hazed(color, length(v_from_eye)), 1.0);
}
#endif
