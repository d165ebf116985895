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

fovea sim new --quiet --output world --sought 4 >/dev/null
mv world/teach/*ball/1.jpg unseen.jpg
fovea learn --quiet --tree world/teach
fovea find unseen.jpg --json --draw found | grep '"object": *"[a-z_]*ball".*"trusted": *true'
test -s found/unseen.*
echo "The command under $prefix learns and finds."
