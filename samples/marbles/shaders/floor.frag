#version 450
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D behind;

void main() {
  float nearness = max(place.y + 0.1, 0.001);
  vec2 ground = 1.5 * vec2(place.x, 1) / nearness;
  float tile = mod(floor(ground.x) + floor(ground.y), 2);
  vec3 tiles = mix(vec3(0.04, 0.06, 0.1), vec3(0.3, 0.3, 0.35), tile);
  vec3 sky = texture(behind, place * 0.5 + 0.5).rgb;
  color = vec4(mix(sky, tiles, pow(min(nearness * 1.6, 1.0), 1.5)), 1);
}
