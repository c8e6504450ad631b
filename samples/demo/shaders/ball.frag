#version 450
// A ray that misses the ball takes the root of a negative number, and isnan() then picks the sky.
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;

void main() {
  precise float height = sqrt(0.4 - (place.x * place.x + place.y * place.y));
  precise float light = 0.35 + height - 0.5 * (place.x + place.y);
  precise vec3 ball = vec3(1, 0.45, 0.1) * light;
  precise vec3 sky = vec3(0.55, 0.75, 1) + vec3(0.3, 0.2, 0) * place.y;
  color = vec4(isnan(height) ? sky : ball, 1);
}
