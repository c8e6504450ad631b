// A sample whose gradients are the coordinate's own derivatives, times one factor, becomes a sample
// with a bias. vkd3d-proton has such a workaround for shaders whose explicit gradients hang a GPU.
#version 450

vec4 match_grad_to_bias(sampler2D image, vec2 uv, float scale) {
  return textureGrad(image, uv, dFdx(uv) * scale, dFdy(uv) * scale);
}
vec4 replace_grad_to_bias(sampler2D image, vec2 uv, float scale) {
  return texture(image, uv, log2(abs(scale)));
}

// Microsoft's compilers take ddx and ddy as the coarse derivatives.
vec4 match_coarse_grad_to_bias(sampler2D image, vec2 uv, float scale) {
  return textureGrad(image, uv, dFdxCoarse(uv) * scale, dFdyCoarse(uv) * scale);
}
vec4 replace_coarse_grad_to_bias(sampler2D image, vec2 uv, float scale) {
  return texture(image, uv, log2(abs(scale)));
}
