#!/bin/sh
# Unpacks arm64 packages, and all that they need, into a folder to cross-compile against. They come
# from this machine's apt sources, but its own packages are left alone, and root is not needed.
#
#     tests/install/sysroot.sh FOLDER PACKAGE...
set -eu

mkdir -p "${1:?name a folder}"
sysroot=$(realpath "$1")
shift
[ "$(cat "$sysroot/packages" 2>/dev/null)" != "$*" ] || exit 0

state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir -p "$state/lists/partial" "$state/archives/partial"
touch "$state/status"
# The hooks that are cleared would tidy the machine's own folders.
cat >"$state/apt.conf" <<END
#clear APT::Architectures;
#clear APT::Update;
APT { Architecture "arm64"; Architectures { "arm64"; }; Sandbox::User "$(id -un)"; };
Dir { State "$state"; State::status "$state/status"; Cache "$state"; };
END
echo "Unpacking arm64 packages into $sysroot" >&2
# One unreachable source makes the update fail, though ours may be there.
apt-get -qq -c "$state/apt.conf" update || true
apt-get -qq -c "$state/apt.conf" install --download-only --no-install-recommends "$@"

cd "$sysroot"
mkdir -p usr/lib
ln -sfn usr/lib lib
# shellcheck disable=SC2016 # The inner shell expands it.
find "$state/archives" -name '*.deb' -print0 | xargs -0 -n 1 -P "$(nproc)" \
    sh -c 'dpkg-deb --fsys-tarfile "$0" | tar -x --keep-directory-symlink'
find usr/lib -lname '/*' | while read -r link; do
    ln -sfnr "$sysroot$(readlink "$link")" "$link"
done
# An installation would link these through update-alternatives.
for library in usr/lib/*/blas/*.so.3 usr/lib/*/lapack/*.so.3; do
    [ ! -e "$library" ] || ln -sfr "$library" usr/lib/aarch64-linux-gnu
done
echo "$*" >packages
