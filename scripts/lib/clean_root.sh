# shellcheck shell=bash
# A minimal Debian system with 64- and 32-bit lavapipe, in a folder. Needs root and debootstrap.

# The file that marks a finished one.
clean_root_mark=.clean-root

# in_clean_root FOLDER COMMAND... The mount of /proc ends with the command.
in_clean_root() {
  as_root unshare --fork --pid --mount-proc="$1/proc" chroot "$1" \
    env HOME=/root LC_ALL=C.UTF-8 PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "${@:2}"
}

# make_clean_root FOLDER. The release and the mirror are this machine's.
make_clean_root() {
  local folder=$1 release mirror
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016 # apt expands it.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' "Codename: $release" | sed -n 1p)
  [[ -n $mirror ]] || die "apt knows no mirror of $release; run apt-get update"
  say "Making a clean $release system in $folder"
  as_root debootstrap --variant=minbase "$release" "$folder" "$mirror" >/dev/null
  # For a proxy, if there is one. The rest may call programs that the new system lacks.
  apt-config dump Acquire::http | as_root tee "$folder/etc/apt/apt.conf.d/90http" >/dev/null
  in_clean_root "$folder" sh -ec '
    echo "Dpkg::Use-Pty false;" >/etc/apt/apt.conf.d/90no-pty
    dpkg --add-architecture i386
    apt-get update -qq
    apt-get install -y -qq --no-install-recommends -o Dpkg::Options::=--force-unsafe-io \
      mesa-vulkan-drivers mesa-vulkan-drivers:i386' >/dev/null
  as_root touch "$folder/$clean_root_mark"
}
