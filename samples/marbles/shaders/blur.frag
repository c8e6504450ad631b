#version 450
// One direction of a Gaussian blur. A single NaN among the taps makes the sum NaN.
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D source;
layout(push_constant) uniform Blur { vec2 direction; };

void main() {
  vec2 texel = 1.0 / textureSize(source, 0);
  vec4 sum = vec4(0);
  for (int i = -18; i <= 18; ++i) {
    vec2 at = clamp(place * 0.5 + 0.5 + i * direction * texel, texel / 2, 1 - texel / 2);
    sum += exp(-i * i / 100.0) * vec4(texture(source, at).rgb, 1);
  }
  color = sum / sum.a;
}
