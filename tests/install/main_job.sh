#!/usr/bin/env bash
# Usage: main_job.sh run|implicit|explicit PROGRAM CLIENT BITS
#
# Checks the values that CLIENT gets from the driver, with the layer of the installed PROGRAM
# enabled in the named way. It needs no other file, so it also runs where there is no checkout.
set -euo pipefail
way=$1 program=$2 client=$3 bits=$4

cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

compile() {
  { echo '#version 450' && cat; } >"main.$1"
  "$program" compile "main.$1" -o "$1.spv" >/dev/null
}
compile comp <<'GLSL'
layout(local_size_x = 4) in;
layout(binding = 0) buffer Values { float values[]; };
void main() {
  uint at = gl_LocalInvocationID.x;
  values[at] = at == 1 ? float(isnan(values[at])) : float(gl_GlobalInvocationID.x);
}
GLSL
compile vert <<'GLSL'
void main() { gl_Position = vec4((gl_VertexIndex & 1) * 4 - 1, (gl_VertexIndex & 2) * 2 - 1, 0, 1); }
GLSL
compile frag <<'GLSL'
layout(location = 0) out vec4 color;
void main() { color = vec4(gl_FragCoord.x); }
GLSL

case $way in
  run) launcher=("$program" run --) ;;
  implicit) launcher=(SHADERMEND=1) ;;
  explicit) launcher=(VK_INSTANCE_LAYERS=VK_LAYER_SHADERMEND_patch) ;;
esac

# expect VALUES SETTING...
expect() {
  local got
  got=$(env "${@:2}" "${launcher[@]}" "$client" comp.spv vert.spv frag.spv)
  if [[ $got != "$bits-bit: $1" ]]; then
    echo "$way, ${*:2}: expected '$bits-bit: $1', but got '$got'" >&2
    exit 1
  fi
}
export SHADERMEND_VALIDATE=1 SHADERMEND_LOG=off
defects=SHADERMEND_DEFECTS=folded-isnan,no-derived-builtins,integer-fragcoord
expect 'isnan 0, id 0, FragCoord 2' $defects
# The offset is not the default, so that a layer which is not loaded cannot pass.
expect 'isnan 1, id 3, FragCoord 2.25' $defects \
  SHADERMEND_PATCHES=isnan,compute-builtins,fragcoord-half-pixel:offset=0.25
echo "$bits-bit, $way: broken by the defects, and mended by the patches"
