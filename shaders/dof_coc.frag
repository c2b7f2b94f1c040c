// The first half of depth of field: the picture, with how far each pixel is out of focus in its alpha.
uniform sampler2D u_picture;
uniform sampler2D u_depth;
uniform vec2 u_defocus; // the depth buffer's value in focus, and the share of the widest blur for each unit off it

out vec4 pixel;

const ivec2 BESIDE[4] = ivec2[](ivec2(1, 0), ivec2(-1, 0), ivec2(0, 1), ivec2(0, -1));
const float SHARP = 0.14; // of the widest blur; less is left sharp, so that the whole play plane is

// From -1 in front of the focus to 1 behind it.
float blur_at(ivec2 at) {
    float share = (texelFetch(u_depth, clamp(at, ivec2(0), textureSize(u_depth, 0) - 1), 0).r - u_defocus.x) * u_defocus.y;
    return sign(share) * clamp((abs(share) - SHARP) / (1.0 - SHARP), 0.0, 1.0);
}

void main() {
    // A smoothed edge has the depth of only one of its sides, so a pixel is as sharp as its sharpest neighbour.
    ivec2 here = ivec2(gl_FragCoord.xy);
    float blur = blur_at(here);
    for (int side = 0; side < 4; side++) {
        float beside = blur_at(here + BESIDE[side]);
        blur = abs(beside) < abs(blur) ? beside : blur;
    }
    pixel = vec4(texelFetch(u_picture, here, 0).rgb, (128.0 + 127.0 * blur) / 255.0);
}
