// A shuffle from a lane past the subgroup's end is undefined. Many GPUs wrap the lane's number, and
// shaders that were written on one come to rely on it.
#version 450
#extension GL_KHR_shader_subgroup_shuffle : require

uint wrapped(uint lane) { return lane & (gl_SubgroupSize - 1); }

// Overloads of one name are one rule. The one for uint serves int too.
float match_shuffle(float x, uint lane) { return subgroupShuffle(x, lane); }
float replace_shuffle(float x, uint lane) { return subgroupShuffle(x, wrapped(lane)); }

uint match_shuffle(uint x, uint lane) { return subgroupShuffle(x, lane); }
uint replace_shuffle(uint x, uint lane) { return subgroupShuffle(x, wrapped(lane)); }

bool match_shuffle(bool x, uint lane) { return subgroupShuffle(x, lane); }
bool replace_shuffle(bool x, uint lane) { return subgroupShuffle(x, wrapped(lane)); }
