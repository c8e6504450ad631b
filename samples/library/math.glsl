// A function library for the `emulate` patch; docs/reference/emulate.md has the rules.
//
//   shadermend compile math.glsl -o math.spv
//   shadermend run -p emulate:library=math.spv -- ./game
#version 450

// A scalar function serves vectors too. Inside the library, sqrt is still the driver's own.
float emulate_sqrt(float x) { return sqrt(max(x, 0.0)); }

// A helper is linked into a shader once, and only if the shader needs it.
bool is_odd(float n) { return mod(n, 2.0) == 1.0; }

// C's pow: a negative base is allowed with a whole exponent.
float emulate_pow(float x, float y) {
  if (y == 0.0) return 1.0;
  float magnitude = pow(abs(x), y);
  return x < 0.0 && is_odd(y) ? -magnitude : magnitude;
}

// normalize works on a whole vector, so each size needs its own overload.
float inverse_length(float squared) { return squared > 0.0 ? inversesqrt(squared) : 0.0; }
vec2 emulate_normalize(vec2 v) { return v * inverse_length(dot(v, v)); }
vec3 emulate_normalize(vec3 v) { return v * inverse_length(dot(v, v)); }
vec4 emulate_normalize(vec4 v) { return v * inverse_length(dot(v, v)); }

// Serves int and uint alike, which compile to one instruction.
int emulate_bitCount(uint x) {
  x -= (x >> 1) & 0x55555555u;
  x = (x & 0x33333333u) + ((x >> 2) & 0x33333333u);
  return int((((x + (x >> 4)) & 0x0F0F0F0Fu) * 0x01010101u) >> 24);
}
