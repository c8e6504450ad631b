#!/usr/bin/env bash
# Run by `scripts/package --check` inside the clean system, beside the packages and the clients.
set -euo pipefail
cd "$(dirname "$0")"
if [[ ! -e /.clean-root ]]; then
  echo "packages.sh: this installs and removes packages; run scripts/package --check" >&2
  exit 2
fi
export XDG_RUNTIME_DIR=/tmp MESA_SHADER_CACHE_DISABLE=true

expect_no_trace() {
  if find /etc /opt /root /usr -iname '*shadermend*' | grep .; then
    echo "These files should not be there $1" >&2
    exit 1
  fi
}

# main_job PREFIX WAY...
main_job() {
  for way in "${@:2}"; do
    ./main_job.sh "$way" "$1/bin/shadermend" "$PWD/install_client" 64
    ./main_job.sh "$way" "$1/bin/shadermend" "$PWD/install_client_32" 32
  done
  test -s "$1/share/doc/shadermend/third-party/SPIRV-Tools.txt"
  "$1/bin/shadermend" check | grep -F "$1/"
}

# A check that failed may have left these.
moved='/opt/déjà vu'
dpkg --purge shadermend >/dev/null 2>&1
rm -rf "$moved"
expect_no_trace "before anything is installed"

echo "The .deb"
apt-get install -y -qq --no-install-recommends ./*.deb >/dev/null
main_job /usr run implicit explicit
apt-get remove -y -qq shadermend >/dev/null
expect_no_trace "after apt-get remove"

echo "The tarball"
tar -xzf ./*.tar.gz -C /opt
mv /opt/shadermend-* "$moved"
main_job "$moved" run
XDG_DATA_DIRS=$moved/share:/usr/share main_job "$moved" implicit explicit
"$moved/share/shadermend/uninstall"
expect_no_trace "after uninstall"
