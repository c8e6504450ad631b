// Some Direct3D 8 games give a shadow map's reference as a whole number of depth steps, not from 0
// to 1. DXVK's option d3d8.scaleDref divides it in the same way.
#version 450

const int kDepthBits = 24;

vec3 scaled(vec3 place) { return vec3(place.xy, place.z / float((1 << kDepthBits) - 1)); }

float match_shadow(sampler2DShadow map, vec3 place) { return texture(map, place); }
float replace_shadow(sampler2DShadow map, vec3 place) { return texture(map, scaled(place)); }

float match_shadow_lod(sampler2DShadow map, vec3 place, float lod) {
  return textureLod(map, place, lod);
}
float replace_shadow_lod(sampler2DShadow map, vec3 place, float lod) {
  return textureLod(map, scaled(place), lod);
}
