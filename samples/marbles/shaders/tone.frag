#version 450
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D scene;
layout(binding = 1) uniform sampler2D glow;

void main() {
  vec2 at = place * 0.5 + 0.5;
  vec3 light = texture(scene, at).rgb + texture(glow, at).rgb;
  color = vec4(pow(light / (light + 0.8), vec3(1 / 1.8)), 1);
}
