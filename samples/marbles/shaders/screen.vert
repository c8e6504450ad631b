#version 450
// One triangle that covers the picture; `place` runs from -1 to 1, with y downwards.
layout(location = 0) out vec2 place;

void main() {
  place = vec2(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1);
  gl_Position = vec4(place, 0, 1);
}
