// A seed for the library fuzzer, with what the samples lack: both kinds, and builtins on images.
#version 450

vec4 corner(sampler2D image) { return texelFetch(image, textureSize(image, 0) - 1, 0); }
vec4 emulate_texture(sampler2D image, vec2 uv) { return corner(image) * gl_FragCoord.x; }
vec4 emulate_texelFetch(sampler2D image, ivec2 p, int lod) { return vec4(gl_HelperInvocation); }

float match_picked(vec4 v) { return normalize(v).y; }
float replace_picked(vec4 v) { return v.y; }

float match_apart(texture2D map, samplerShadow how, vec3 p) {
  return texture(sampler2DShadow(map, how), p);
}
float replace_apart(texture2D map, samplerShadow how, vec3 p) {
  return textureLod(sampler2DShadow(map, how), p, 0);
}
