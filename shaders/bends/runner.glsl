// The road sways and dips ahead, as in an endless runner. Ahead is z on a floor level, and x on any other.

uniform float sway;       // 4 [-12, 12] [-1000, 1000] metres that the road swings to either side
uniform float wavelength; // 56 [20, 200] [4, 100000] metres of road in one swing there and back
uniform float curve;      // 0.006 [0, 0.03] [-1, 1] the drop in metres per square metre of distance ahead

uniform bool level_floor;

vec3 bend(vec3 p) {
    float ahead = level_floor ? p.z : p.x;
    float phase = 6.28318530718 * ahead / wavelength;
    // The factor phase² / (1 + phase²) keeps the road straight at the player, so that the controls never feel skewed.
    float aside = amount * sway * sin(phase) * phase * phase / (1.0 + phase * phase);
    // A platformer also drops along z, or the sea's horizon would come to a peak.
    float drop = amount * curve * (ahead * ahead + (level_floor ? 0.0 : 0.3 * p.z * p.z));
    return p + (level_floor ? vec3(aside, -drop, 0.0) : vec3(0.0, -drop, aside));
}
