// For a driver that negates by subtracting from 0, and so loses the sign of a zero.
#version 450

float match_negate(float x) { return -x; }
float replace_negate(float x) { return uintBitsToFloat(floatBitsToUint(x) ^ 0x80000000u); }
