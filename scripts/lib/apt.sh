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

# unpack_newer FOLDER PACKAGE... unpacks them, without what they depend on, from the first release of
# the distribution that has Vulkan 1.4. A stable release keeps its versions, which pins them.
unpack_newer() {
  local folder=$1 label release components package
  shift
  case $(sed -n 's/^ID\(_LIKE\)\?=//p' /etc/os-release) in
    *ubuntu*) label=Ubuntu release=resolute components="main universe" ;;
    *) label=Debian release=trixie components=main ;;
  esac
  [[ -n $(system_mirror $label) ]] || as_root apt-get update -qq
  local mirror state=$folder/apt
  mirror=$(system_mirror $label)
  [[ -n $mirror ]] || die "apt has no $label mirror, from which to take $*"
  say "Unpacking $* from $label $release into ${folder#"$root/"}"
  rm -rf "$state"
  mkdir -p "$state/none"
  printf 'deb [signed-by=/usr/share/keyrings/%s-archive-keyring.gpg] %s %s %s\n' "${label,}" \
    "$mirror" "$release" "$components" >"$state/sources.list"
  local sources=(-o "Dir::Etc::sourcelist=$state/sources.list"
    -o "Dir::Etc::sourceparts=$state/none")
  private_apt "$state" "${sources[@]}" update
  (cd "$state" && private_apt "$state" "${sources[@]}" download "$@")
  for package in "$state"/*.deb; do dpkg-deb --extract "$package" "$folder"; done
  rm -rf "$state"
}
