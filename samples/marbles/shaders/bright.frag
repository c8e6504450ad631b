#version 450
// Keeps the share of each pixel that is bright enough to glow.
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D scene;

void main() {
  vec3 light = texture(scene, place * 0.5 + 0.5).rgb;
  color = vec4(light * smoothstep(0.6, 2.0, dot(light, vec3(0.3, 0.6, 0.1))), 1);
}
