# shellcheck shell=bash disable=SC2154 # common.sh sets `root`.
# Packages that are unpacked into a folder and not installed. This apt has lists and a cache of its
# own, so it needs no root and leaves the system as it is.

# private_apt STATE_FOLDER APT_GET_ARGUMENT...
private_apt() {
  local state=$1
  shift
  mkdir -p "$state/lists/partial" "$state/archives/partial"
  apt-get -qq -o "Dir::State=$state" -o "Dir::Cache=$state" -o Dir::State::status=/dev/null \
    -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none "$@"
}

# The mirror from which the system takes its own release.
system_mirror() {
  # shellcheck disable=SC2016 # apt expands these.
  apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p
}

is_ubuntu() { grep -q '^ID\(_LIKE\)\?=.*ubuntu' /etc/os-release; }

# fetch_from STATE_FOLDER deb|deb-src RELEASE APT_GET_ARGUMENT... runs apt in that folder, with one
# release of the distribution as its only source.
fetch_from() {
  local state=$1 kind=$2 release=$3 label=Debian components=main mirror
  shift 3
  if is_ubuntu; then label=Ubuntu components="main universe"; fi
  [[ -n $(system_mirror $label) ]] || as_root apt-get update -qq
  mirror=$(system_mirror $label)
  [[ -n $mirror ]] || die "apt has no $label mirror, from which to $*"
  rm -rf "$state"
  mkdir -p "$state/none"
  printf '%s [signed-by=/usr/share/keyrings/%s-archive-keyring.gpg] %s %s %s\n' "$kind" \
    "${label,}" "$mirror" "$release" "$components" >"$state/sources.list"
  local sources=(-o "Dir::Etc::sourcelist=$state/sources.list"
    -o "Dir::Etc::sourceparts=$state/none")
  private_apt "$state" "${sources[@]}" update
  (cd "$state" && private_apt "$state" "${sources[@]}" "$@")
}

# unpack_newer FOLDER PACKAGE... unpacks them, without what they depend on, from the first release of
# the distribution that has Vulkan 1.4. A stable release keeps its versions, which pins them.
unpack_newer() {
  local folder=$1 release=trixie package
  shift
  if is_ubuntu; then release=resolute; fi
  say "Unpacking $* from $release into ${folder#"$root/"}"
  fetch_from "$folder/apt" deb $release download "$@"
  for package in "$folder"/apt/*.deb; do dpkg-deb --extract "$package" "$folder"; done
  rm -rf "$folder/apt"
}

# unpack_source FOLDER PACKAGE unpacks the source of the system's own release as FOLDER/source.
unpack_source() {
  local folder=$1 release
  release=$(sed -n 's/^\(VERSION\|UBUNTU\)_CODENAME=//p' /etc/os-release | tail -n 1)
  say "Unpacking the source of $2 from $release into ${folder#"$root/"}"
  fetch_from "$folder/apt" deb-src "$release" source --download-only "$2"
  dpkg-source -q --no-check --extract "$folder"/apt/*.dsc "$folder/apt/source"
  mv "$folder/apt/source" "$folder/source"
  rm -rf "$folder/apt"
}
