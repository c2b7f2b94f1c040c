// The ground falls away on every side of the player. From straight above and far away, it is a globe.

uniform float curve; // 0.02 [0, 0.1] [-1, 1] the drop in metres per square metre of distance

vec3 bend(vec3 p) {
    return p - vec3(0.0, amount * curve * dot(p.xz, p.xz), 0.0);
}
