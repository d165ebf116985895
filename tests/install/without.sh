#!/bin/sh
# Builds the command with some parts switched off, or by default with all of them off. The rest
# must work, and whatever needs a missing part must say so.
#
#     tests/install/without.sh [DINOV2] [VIDEO] [SIMULATOR] [ROS2] [WEB]
set -eu

root=$(realpath "$(dirname "$0")/../..")
build=$root/build-without
[ $# != 0 ] || set -- DINOV2 VIDEO SIMULATOR ROS2 WEB
rm -rf "$build"
# shellcheck disable=SC2046 # One word for each part.
FOVEA_BUILD=$build "$root/run" build -DCMAKE_BUILD_TYPE=None -DFOVEA_WERROR=ON -DFOVEA_TESTS=OFF \
    $(printf ' -DFOVEA_%s=OFF' "$@")

cd "$build"
export FOVEA_MEMORY=memory.fovea FOVEA_FEATURES=histogram
./fovea learn card "$root/tests/io/photos/upright.png"
./fovea recognize "$root/tests/io/photos/plain.jpg" --json | grep '"object": *"card"'

refuses() {
    if timeout 60 ./fovea "$@" 2>said.txt; then return 1; fi
    grep -iE "FOVEA_$part|this build" said.txt || { cat said.txt && return 1; }
}

printf '\0\0\0\030ftypmp42\0\0\0\0mp42isom' >clip.mp4
for part; do
    case $part in
    DINOV2) refuses list --features dinov2 ;;
    VIDEO) refuses track clip.mp4 ;;
    SIMULATOR) refuses sim new --output world; refuses demo ;;
    ROS2) refuses doctor ;;
    WEB) refuses serve ;;
    esac
done
