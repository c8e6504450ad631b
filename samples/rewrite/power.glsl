// Rules for the `rewrite` patch; docs/reference/rewrite.md explains them.
//
//   shadermend compile power.glsl -o power.spv
//   shadermend run -p rewrite:library=power.spv -- ./game
//
// Direct3D's compilers write pow(x, y) this way. It gives NaN where x is negative.
#version 450

float match_power(float x, float y) { return exp2(y * log2(x)); }
float replace_power(float x, float y) { return exp2(y * log2(abs(x))); }
