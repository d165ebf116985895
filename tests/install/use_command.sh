#!/bin/sh
# Uses the command that is installed under PREFIX, in an empty folder and with an empty home.
#
#     tests/install/use_command.sh PREFIX
set -eu

prefix=$(realpath "$1")
HOME=$(mktemp -d)
trap 'rm -rf "$HOME"' EXIT
cd "$HOME"
unset FOVEA_MEMORY XDG_DATA_HOME
export PATH="$prefix/bin:$PATH" FOVEA_FEATURES=histogram,sift

for library in "$prefix"/lib*/libfovea*.so; do
    if ldd -r "$library" | grep -E 'not found|undefined symbol'; then exit 1; fi
done

fovea demo --quiet --output demo >/dev/null
for folder in demo/teach/*; do fovea learn --quiet "${folder##*/}" "$folder"; done
fovea find demo/scenes/1.jpg --json --draw found >found.json
test "$(grep -o '"trusted": *true' found.json | wc -l)" = 3
test -s found/1.*
echo "The command under $prefix learns and finds."
