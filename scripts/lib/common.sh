# shellcheck shell=bash
# Shared by the scripts. Sets `root` to the top of the source tree.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Prints the comment at the top of the running script.
usage() { sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0" | grep -v '^shellcheck'; }

wrong_usage() {
  printf '%s: %s\n\n' "${0##*/}" "$*" >&2
  usage >&2
  exit 2
}

# configure PRESET [CMAKE_OPTION...] sets up build/PRESET.
configure() {
  local preset=$1
  shift
  cmake -S "$root" --preset "$preset" --log-level=WARNING "$@" >/dev/null
}

# build PRESET [TARGET...]
build() {
  local preset=$1
  shift
  say "Building in build/$preset"
  cmake --build "$root/build/$preset" --parallel "$(nproc)" ${1:+--target} "$@"
}
