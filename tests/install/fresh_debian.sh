#!/bin/sh
# Proves, in a minimal Debian, that ./run demo, ./run deb and ./run test need nothing beforehand,
# and that the .deb works where nothing else was installed. It needs root, and debootstrap.
#
#     tests/install/fresh_debian.sh trixie FOLDER [MIRROR]
#
# FOLDER/base is made once and never used. Each run copies it anew to FOLDER/builder and
# FOLDER/user. The mirror is the host's own unless given. Set $CCACHE_DIR to compile faster.
set -eu

suite=${1:?name a release, such as bookworm or trixie}
folder=${2:?name a folder for the roots}
here=$(dirname "$(realpath "$0")")
# shellcheck disable=SC2016 # apt fills in the field.
mirror=${3:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)}

make_base() {
    [ ! -d "$folder/base" ] || return 0
    mkdir -p "$folder"
    unshare --mount debootstrap --variant=minbase "$suite" "$folder/unfinished" \
        "${mirror:?this host has no Debian mirror: name one}"
    mv "$folder/unfinished" "$folder/base"
}

# With the host's name server, and the certificates that its owner has added.
fresh_root() {
    rm -rf --one-file-system "${folder:?}/$1"
    cp -a "$folder/base" "$folder/$1"
    cp -L /etc/resolv.conf /etc/hosts "$folder/$1/etc"
    [ ! -d /usr/local/share/ca-certificates ] ||
        cp -rL /usr/local/share/ca-certificates "$folder/$1/usr/local/share"
    echo force-unsafe-io >"$folder/$1/etc/dpkg/dpkg.cfg.d/throwaway"
}

inside() {
    echo "== $suite, $1: $2"
    "$here/enter.sh" "$folder/$1" sh -ec "$2"
}

make_base
fresh_root builder
mkdir "$folder/builder/fovea"
(cd "$here/../.." && git ls-files -z | tar --null -T - -c) | tar -C "$folder/builder/fovea" -x
[ -z "${CCACHE_DIR:-}" ] || inside builder 'apt-get -qq update; apt-get -qq install ccache'
inside builder '/fovea/run demo'
inside builder '/fovea/run deb'

fresh_root user
cp "$folder"/builder/fovea/build/fovea_*.deb "$here/use_command.sh" "$folder/user/root"
inside user 'apt-get -qq update; apt-get -qq install --no-install-recommends /root/fovea_*.deb'
inside user '/root/use_command.sh /usr'

inside builder '/fovea/run test'
echo "== $suite: all passed"
