#!/bin/sh
# Runs a command inside a Debian root folder, with a clean environment. Its mounts and processes
# live in namespaces of their own, so none outlasts the command. The host's $CCACHE_DIR and
# $FOVEA_DATA are lent to it, if they are set.
#
#     tests/install/enter.sh ROOT COMMAND [ARGUMENT...]
set -eu

if [ $$ != 1 ]; then
    exec unshare --mount --pid --fork --kill-child "$0" "$@"
fi
root=$(realpath "$1")
shift

mount --bind "$root" "$root"
mount -t proc proc "$root/proc"
mount --rbind /sys "$root/sys"
mount --rbind /dev "$root/dev"
if [ -n "${CCACHE_DIR:-}" ]; then
    mount --mkdir --bind "$CCACHE_DIR" "$root/root/.cache/ccache"
    set -- CMAKE_C_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=/fovea CCACHE_NOHASHDIR=1 "$@"
fi
if [ -n "${FOVEA_DATA:-}" ]; then
    mount --mkdir --bind -o ro "$FOVEA_DATA" "$root/data"
    set -- FOVEA_DATA=/data "$@"
fi
# After a chroot, the tests could make no user namespaces.
cd "$root"
pivot_root . mnt
/usr/bin/umount --lazy /mnt
# Not `exec`: this shell is process 1 here, and reaps the orphans.
/usr/bin/env -i HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin \
    DEBIAN_FRONTEND=noninteractive PIP_CERT=/etc/ssl/certs/ca-certificates.crt \
    FOVEA_CMAKE=-DFOVEA_WERROR=ON http_proxy="${http_proxy:-}" https_proxy="${https_proxy:-}" "$@"
