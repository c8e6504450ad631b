#version 450
// Finds the middle of the picture from gl_NumWorkGroups.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba32f) uniform writeonly image2D picture;

const vec3 kRings[5] = vec3[](vec3(250, 210, 40), vec3(230, 50, 50), vec3(50, 160, 230),
                              vec3(30, 30, 40), vec3(245, 245, 245));

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  ivec2 size = ivec2(gl_NumWorkGroups.xy * gl_WorkGroupSize.xy);
  ivec2 away = 2 * pixel + 1 - size;
  vec3 color = vec3(70, 140, 80);
  for (int ring = 5; ring > 0; --ring) {
    if (away.x * away.x + away.y * away.y < ring * ring * 34 * 34) color = kRings[ring - 1];
  }
  imageStore(picture, pixel, vec4(color / 255, 1));
}
