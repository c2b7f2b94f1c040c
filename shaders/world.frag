// The main world shader. Lighting is per vertex; shadow, pattern and haze are per pixel.
#include "haze.glsl"

in vec3 v_ambient;
in vec3 v_sunlight;
in vec3 v_from_eye;
in vec3 v_shadow_coord;
in vec3 v_pattern;

out vec4 frag_color;

#ifdef BB_SHADOWS
uniform sampler2DShadow u_shadow_map;
uniform float u_shadow_texel;

float sun_visibility() {
    vec3 coord = v_shadow_coord;
#ifdef BB_SOFT_EDGES
    vec3 one = vec3(0.9, 0.4, 0.0) * u_shadow_texel, other = vec3(-one.y, one.x, 0.0);
    float lit = texture(u_shadow_map, coord + one) + texture(u_shadow_map, coord - one);
    lit = 0.25 * (lit + texture(u_shadow_map, coord + other) + texture(u_shadow_map, coord - other));
#else
    // Each look-up costs the software renderer 3 ms a frame, so only a pixel on a shadow's edge takes four more, which
    // smooth the steps of its texels. That renderer runs both sides of an `if`, but does leave a loop early.
    float lit = 0.0;
    vec2 offset = vec2(0.0);
    int taps = u_shadow_texel > 0.0 ? 5 : 1; // always 5, but a constant would have the loop unrolled
    for (int tap = 0; tap < taps; tap++) {
        lit += textureLod(u_shadow_map, vec3(coord.xy + offset, coord.z), 0.0);
        if (tap == 0 && (lit < 0.01 || lit > 0.99)) {
            lit *= 5.0;
            break;
        }
        offset = tap == 0 ? vec2(1.1, 0.5) * u_shadow_texel : vec2(-offset.y, offset.x);
    }
    lit = smoothstep(1.6, 4.2, lit);
#endif
    // Shadows fade out towards the edge of their map, instead of ending in a line.
    vec2 from_centre = abs(coord.xy - 0.5);
    return max(lit, clamp(max(from_centre.x, from_centre.y) * 12.0 - 5.0, 0.0, 1.0));
}
#else
float sun_visibility() {
    return 1.0;
}
#endif

// Returns a checkerboard from -1 to 1, which fades to 0 where its squares are smaller than a pixel.
float checker(vec2 coord) {
    vec2 wave = 0.5 - 2.0 * abs(fract(coord * 0.5 + 0.25) - 0.5);
    vec2 edge = clamp(2.0 * wave / (fwidth(coord) + 0.02), -1.0, 1.0);
    return edge.x * edge.y;
}

// Texels have premultiplied alpha, so that no fringe shows. A shader that can discard is slower even where it does
// not, so only an image with holes gets the test.
vec3 alpha_test(vec4 texel) {
#ifdef BB_HOLES
    if (texel.a < 0.5) discard;
    return texel.rgb / texel.a;
#else
    return texel.rgb;
#endif
}

#if defined(BB_HEAT)
in vec2 v_stretches;

uniform mat3 u_heat_colors; // for a stretch of 0.5, 1 and 2

vec3 surface() {
    float worst = clamp(v_stretches.x > -v_stretches.y - 0.002 ? v_stretches.x : v_stretches.y, -1.0, 1.0);
    vec3 color = mix(u_heat_colors[1], worst < 0.0 ? u_heat_colors[0] : u_heat_colors[2], abs(worst));
    return color * (1.0 + v_pattern.z * checker(v_pattern.xy));
}
#elif defined(BB_ATLAS)
#include "noise.glsl"

uniform sampler2DArray u_image; // a layer for each tile, so that none can bleed into another
uniform vec2 u_atlas;           // the tile count, and 1 if tiles are rotated at random
uniform vec4 u_atlas_mean;

vec3 surface() {
    // Take gradients from the continuous coordinates: per-cell ones jump at a cell's edge, choosing the smallest mipmap.
    vec2 coord = v_pattern.xy, uv_dx = dFdx(coord), uv_dy = dFdy(coord);
    vec2 cell = floor(coord), random = hash(cell, vec2(1.0));
    vec2 within = coord - cell - 0.5;
    within *= u_atlas.y > 0.0 && random.y > 0.5 ? -1.0 : 1.0;
    within = u_atlas.y > 0.0 && fract(2.0 * random.y) > 0.5 ? vec2(-within.y, within.x) : within;
    float tile = min(floor(random.x * u_atlas.x), u_atlas.x - 1.0);
    vec4 texel = textureGrad(u_image, vec3(within + 0.5, tile), uv_dx, uv_dy);
    // Fade to the mean where cells are no larger than pixels, or the choice of tile would shimmer.
    texel = mix(texel, u_atlas_mean, clamp(3.0 * max(length(uv_dx), length(uv_dy)) - 0.75, v_pattern.z, 1.0));
    return alpha_test(texel);
}
#elif defined(BB_FRAMES)
#include "sprite_frames.glsl"
#elif defined(BB_ART) || defined(BB_SPRITE)
uniform sampler2D u_image;

vec4 sprite_texel(vec2 uv) {
    return texture(u_image, uv, -0.3); // the LOD bias makes 1:1 count as magnified, so it stays sharp
}
#elif defined(BB_IMAGE)
uniform sampler2D u_image;

vec3 surface() {
    return alpha_test(texture(u_image, v_pattern.xy));
}
#elif defined(BB_MAPPED)
#include "materials.glsl"

vec3 surface() {
    return mix(material(v_pattern.xy), vec3(1.0), v_pattern.z);
}
#else
vec3 surface() {
    return vec3(1.0 + v_pattern.z * checker(v_pattern.xy));
}
#endif

#ifdef BB_REACH
in vec3 v_reach;

uniform sampler2D u_reach;
uniform float u_reach_floor;

// Tints reachable ground. A floor gets less than a ledge, since it fills the view.
vec3 tinted(vec3 color) {
    float reached = smoothstep(0.3, 0.7, texture(u_reach, v_reach.xy).r) * step(v_reach.z, 0.9);
    vec3 violet = vec3(0.66, 0.36, 1.0) * (0.45 + 0.75 * dot(color, vec3(0.3, 0.55, 0.15)));
    return mix(color, violet, reached * mix(0.68, 0.45, u_reach_floor));
}
#elif defined(BB_GHOST)
flat in vec3 v_ghost_color;

// Maps brightness to shades of the ghost's colour, so that any sprite or model keeps its features.
vec3 tinted(vec3 color) {
    float brightness = dot(color, vec3(0.3, 0.55, 0.15));
    vec3 shaded = v_ghost_color * mix(0.2, 1.0, smoothstep(0.1, 0.55, brightness));
    return mix(shaded, vec3(1.0), 0.9 * smoothstep(0.6, 1.0, brightness));
}
#else
vec3 tinted(vec3 color) {
    return color;
}
#endif

#if defined(BB_BLEND)
#include "blend_modes.glsl"

void main() {
    vec4 texel = sprite_texel(v_pattern.xy);
    // Haze fades the layer out, since the horizon's colour would be blended a second time.
    float clarity = bb_clarity(length(v_from_eye), u_haze);
    float opacity = texel.a * v_pattern.z * clarity;
    frag_color = vec4(blend(min(v_ambient * texel.rgb / max(texel.a, 1e-3), 1.0)) * opacity, opacity);
}
#elif defined(BB_TRANSLUCENT)
uniform vec2 u_opacity_range; // of the pixels that this pass draws

void main() {
    vec4 texel = texture(u_image, v_pattern.xy);
    float opacity = texel.a * v_pattern.z;
    if (opacity < u_opacity_range.x || opacity >= u_opacity_range.y) discard;
    vec3 color = tinted((v_ambient + v_sunlight * sun_visibility()) * texel.rgb / max(texel.a, 1e-3));
    frag_color = vec4(bb_apply_haze(color, length(v_from_eye)), u_opacity_range.y > 1.0 ? 1.0 : opacity);
}
#elif defined(BB_ART) || defined(BB_SPRITE)
void main() {
    vec4 texel = sprite_texel(v_pattern.xy);
#ifdef BB_SPRITE
    if (texel.a < 0.5) discard; // sprites are drawn unsorted, with opaque geometry
    float opacity = 1.0;
#else
    float opacity = texel.a * v_pattern.z;
#endif
    frag_color = vec4(bb_apply_haze(tinted(v_ambient * texel.rgb / max(texel.a, 1e-3)), length(v_from_eye)), opacity);
}
#elif defined(BB_TILE)
void main() {
    vec4 texel = sprite_texel(v_pattern.xy);
    if (texel.a < 0.5) discard;
    vec3 light = v_ambient + v_sunlight * max(sun_visibility(), v_pattern.z);
    frag_color = vec4(bb_apply_haze(tinted(light * texel.rgb / texel.a), length(v_from_eye)), 1.0);
}
#else
void main() {
    vec3 color = tinted((v_ambient + v_sunlight * sun_visibility()) * surface());
    frag_color = vec4(bb_apply_haze(color, length(v_from_eye)), 1.0);
}
#endif
