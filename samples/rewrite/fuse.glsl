// For a driver that fuses a multiply and an add in some shaders and not in others, so that two
// passes give different depths. The patterns are not precise, so precise code stays as it is.
#version 450

float match_fuse(float a, float b, float c) { return a * b + c; }
float replace_fuse(float a, float b, float c) { return fma(a, b, c); }

float match_fuse_minus(float a, float b, float c) { return a * b - c; }
float replace_fuse_minus(float a, float b, float c) { return fma(a, b, -c); }

float match_fuse_from(float a, float b, float c) { return c - a * b; }
float replace_fuse_from(float a, float b, float c) { return fma(-a, b, c); }
