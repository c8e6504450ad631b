#version 450
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;

void main() {
  vec3 sky = mix(vec3(0.03, 0.07, 0.25), vec3(0.9, 0.4, 0.25), smoothstep(-1.1, 0.1, place.y));
  float sun = 1 - smoothstep(0.1, 0.11, distance(place, vec2(0.55, -0.55)));
  color = vec4(sky + sun * vec3(7, 5, 2.5), 1);
}
