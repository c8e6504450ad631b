#version 450
// The high word of hash x 6 picks one of six colours for each tile, with no division.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba32f) uniform writeonly image2D picture;

const vec3 kColors[6] = vec3[](vec3(96, 104, 120), vec3(235, 70, 70), vec3(250, 190, 40),
                               vec3(70, 190, 110), vec3(60, 140, 240), vec3(190, 100, 220));

void main() {
  uvec2 pixel = gl_GlobalInvocationID.xy;
  uint hash = (pixel.x / 24 + pixel.y / 24 * 8 + 1) * 0x9E3779B9u;
  hash = (hash ^ hash >> 15) * 0x85EBCA6Bu;
  hash ^= hash >> 13;
  uint choice, low;
  umulExtended(hash, 6, choice, low);
  bool joint = any(lessThan((pixel + 1) % 24, uvec2(2)));
  imageStore(picture, ivec2(pixel), vec4((joint ? vec3(24) : kColors[choice]) / 255, 1));
}
