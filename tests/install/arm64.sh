#!/usr/bin/env bash
# Usage: arm64.sh NATIVE_PROGRAM
#
# Installs build/arm64 in a temporary folder, and runs it under qemu-user. The main three patches must
# mend their defects on arm64 lavapipe, and the corpus must come out as from NATIVE_PROGRAM.
# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/../../scripts/lib/common.sh"
native=$(realpath -- "$1")
built=$root/build/arm64
sysroot=$root/build/arm64-root
corpus=$(realpath -m -- "${SHADERMEND_TEST_CORPUS:-$root/../shared/corpus}")

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cmake --install "$built" --prefix "$work/prefix" >/dev/null

# emulated NAME PROGRAM writes a command, since the kernel need not know how to start ARM code.
emulated() {
  printf '#!/usr/bin/env bash\nexec qemu-aarch64 -L %q %q "$@"\n' "$sysroot" "$2" >"$1"
  chmod +x "$1"
}
emulated program "$work/prefix/bin/shadermend"
emulated client "$built/tests/install_client"

unset "${!SHADERMEND@}" "${!VK_@}"
export VK_DRIVER_FILES=$sysroot/usr/share/vulkan/icd.d/lvp_icd.aarch64.json
export XDG_DATA_DIRS=$work/prefix/share MESA_SHADER_CACHE_DISABLE=true
export XDG_RUNTIME_DIR=$work XDG_DATA_HOME=$work XDG_CONFIG_HOME=$work XDG_CACHE_HOME=$work
for way in run implicit; do
  "$root/tests/install/main_job.sh" $way "$work/program" "$work/client" 64
done

if [[ ! -d $corpus ]]; then
  say "Skipped the comparison of bytes: there is no $corpus. SHADERMEND_TEST_CORPUS names another."
  exit
fi

# same_bytes TITLE OPTION...
same_bytes() {
  rm -rf here there
  "$native" patch --no-validate "${@:2}" "$corpus" -o here >log 2>&1 || die "$(tail log)"
  ./program patch --no-validate "${@:2}" "$corpus" -o there >log 2>&1 || die "$(tail log)"
  diff -rq here there || die "$1: aarch64 writes other bytes"
  local counts
  counts=$(grep -E '^[0-9,]+ modules: [1-9]' log) || die "$1: nothing was changed"
  echo "$1: the same bytes ($counts)"
}

# The corpus test has a line for each patch and defect, with the options that it needs.
"$native" compile "$root/samples/library/math.glsl" -o math.spv >/dev/null
"$native" compile "$root/samples/rewrite/power.glsl" -o power.spv >/dev/null
defect_names=$("$native" list --defects --json)
patches=() defects=()
while read -r config _; do
  if [[ $defect_names == *"\"${config%%:*}\""* ]]; then
    defects+=("$config")
  else
    patches+=("$config")
  fi
done < <(awk -F '[: ]' '!/^(#|neutral|layer\/)/ && !seen[$1]++' "$root/tests/corpus/changed.txt")
IFS=,
same_bytes "neutral, with no features" -p neutral
same_bytes "Every patch at once" --assume all -p "${patches[*]}"
same_bytes "Every defect at once" --defects "${defects[*]}"
