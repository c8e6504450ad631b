#version 450
// Each invocation draws the pixel that gl_GlobalInvocationID names.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba32f) uniform writeonly image2D picture;

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  precise vec2 c = (vec2(pixel) - vec2(134, 95.5)) / 72;
  precise vec2 z = c;
  int steps = 0;
  for (; steps < 32 && max(abs(z.x), abs(z.y)) < 16; ++steps) {
    z = vec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
  }
  ivec3 glow = steps == 32 ? ivec3(20, 10, 50) : steps * ivec3(20, 11, 3) + ivec3(0, 0, 90);
  imageStore(picture, pixel, vec4(vec3(glow) / 255, 1));
}
