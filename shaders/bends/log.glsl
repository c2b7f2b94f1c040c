// The ground rolls away like the top of a log, so that what lies ahead rises over the horizon.

uniform float curve; // 0.02 [0, 0.1] [-1, 1] the drop in metres per square metre of distance
uniform float crest; // 0 [-20, 20] [-1000, 1000] metres behind the player to the top of the roll

vec3 bend(vec3 p) {
    float distance_from_crest = p.z - crest;
    return p - vec3(0.0, amount * curve * distance_from_crest * distance_from_crest, 0.0);
}
