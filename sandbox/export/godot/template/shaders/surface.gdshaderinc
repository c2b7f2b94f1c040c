// Bendbox's look. Colours are sRGB until the last line, as in Bendbox.
// UV2 holds the strength of the checker, or how far a pattern has faded; and the glow, from 0 to 1.
// A rigid mesh has its foot in CUSTOM0.
// The including shader declares `image` and SURFACE_DEFORMATION, and may define SURFACE_CUTOUT, SURFACE_BLENDED,
// SURFACE_MULTIPLIED and SURFACE_UNLIT.

uniform bool patterned = false;
uniform float brightness = 1.0;
uniform vec2 world_uv_scale = vec2(0.0); // unless it is 0, the image repeats this often in a metre of floor
uniform ivec2 frames = ivec2(1, 1);      // the columns and rows of a sprite sheet
uniform int frame = 0;

varying vec3 flat_position;

void vertex() {
	flat_position = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	if (world_uv_scale.x != 0.0) {
		UV = flat_position.xz * world_uv_scale;
	}
	if (frames != ivec2(1, 1)) {
		UV = (mix(vec2(0.001), vec2(0.999), UV) + vec2(ivec2(frame % frames.x, frame / frames.x))) / vec2(frames);
	}
	bendbox_clip = bendbox_bend(VERTEX, NORMAL, TANGENT, BINORMAL, MODEL_MATRIX, SURFACE_DEFORMATION, CUSTOM0.xyz);
}

// Returns a checkerboard from -1 to 1, which fades to 0 where its squares are smaller than a pixel.
float checker(vec2 coord) {
	vec2 wave = 0.5 - 2.0 * abs(fract(coord * 0.5 + 0.25) - 0.5);
	vec2 edge = clamp(2.0 * wave / (fwidth(coord) + 0.02), -1.0, 1.0);
	return edge.x * edge.y;
}

vec3 to_linear(vec3 color) {
	return mix(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, lessThan(color, vec3(0.04045)));
}

void fragment() {
	vec4 texel = texture(image, UV);
	float squares = checker(vec2(UV2.x < 0.0 ? 0.5 : flat_position.x, flat_position.y - flat_position.z));
	BENDBOX_FRAGMENT;
	vec3 color = COLOR.rgb * (patterned ? mix(texel.rgb * brightness, vec3(1.0), UV2.x) : vec3(1.0 + abs(UV2.x) * squares));
#ifdef SURFACE_CUTOUT
	if (texel.a < 0.5) {
		discard;
	}
#endif
#ifdef SURFACE_BLENDED
	ALPHA = texel.a * COLOR.a;
#endif
#ifdef SURFACE_MULTIPLIED
	color = mix(vec3(1.0), color, texel.a * COLOR.a); // blend_mul ignores ALPHA
#endif
#ifdef SURFACE_UNLIT
	ALBEDO = OUTPUT_IS_SRGB ? color : to_linear(color);
#else
	// A glowing surface gives off part of its colour, and reflects the rest.
	float glow = 0.85 * UV2.y;
	ALBEDO = OUTPUT_IS_SRGB ? color * pow(1.0 - glow, 0.4545) : to_linear(color) * (1.0 - glow);
	EMISSION = OUTPUT_IS_SRGB ? color * pow(0.95 * glow, 0.4545) : to_linear(color) * 1.05 * glow;
	AO = 0.85 + 0.15 * (INV_VIEW_MATRIX * vec4(NORMAL, 0.0)).y; // the sky is brighter than the ground
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
#endif
}
