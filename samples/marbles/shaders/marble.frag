#version 450
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D behind;
layout(push_constant) uniform Material { float rim_power; };

const vec3 kMarbles[] = {{0.05, 0.02, 0.24}, {-0.52, 0.28, 0.34}, {0.46, 0.46, 0.42}};  // x, y, radius
const vec3 kTints[] = {{0.05, 0.6, 0.2}, {0.8, 0.06, 0.05}, {0.05, 0.2, 0.9}};
const vec3 kLight = normalize(vec3(0.5, -0.7, 0.5));

vec3 shade(vec2 at, vec3 tint) {
  vec3 normal = vec3(at, sqrt(1 - dot(at, at)));
  // The bug: ripples lengthen the normal a little, and it is not normalized again. Where it faces
  // the eye, 1 - normal.z is then below 0, for which pow is undefined.
  normal += 0.004 * cos(14 * at.xyx);
  float rim = pow(1 - normal.z, rim_power);
  float diffuse = max(dot(normal, kLight), 0);
  float gleam = smoothstep(0.975, 0.995, diffuse);
  return tint * (0.12 + diffuse) + rim * vec3(1.6, 1.1, 0.9) + gleam * 6;
}

void main() {
  color = texture(behind, place * 0.5 + 0.5);
  for (int i = 0; i < kMarbles.length(); ++i) {
    vec2 at = (place - kMarbles[i].xy) / kMarbles[i].z;
    if (dot(at, at) < 1) color.rgb = shade(at, kTints[i]);
  }
}
