#version 450
// Copies pixel art with a bilinear filter, which is sharp only if gl_FragCoord is the pixel's
// centre.
layout(location = 0) out vec4 color;

// The left half of each row.
const int kRows[16] = int[](0x00, 0x10, 0x18, 0x1F, 0x1F, 0x1B, 0x7F, 0x1E,
                            0x6D, 0x07, 0x00, 0x00, 0x55, 0xAA, 0x55, 0xAA);

vec3 texel(ivec2 at) {
  at = clamp(at, 0, 15);
  int bit = at.x < 8 ? 7 - at.x : at.x - 8;
  if (at.y >= 12) bit = at.x % 8;
  if ((kRows[at.y] >> bit & 1) == 0) return vec3(16, 24, 72) / 256;
  return (at.y < 12 ? vec3(120, 248, 96) : vec3(248, 208, 64)) / 256;
}

void main() {
  vec2 place = gl_FragCoord.xy - 0.5;
  ivec2 at = ivec2(floor(place));
  vec2 weight = fract(place);
  color = vec4(mix(mix(texel(at), texel(at + ivec2(1, 0)), weight.x),
                   mix(texel(at + ivec2(0, 1)), texel(at + ivec2(1, 1)), weight.x), weight.y), 1);
}
