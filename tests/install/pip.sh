#!/bin/sh
# Installs the last commit with pip, as a wheel and then from its git URL. Each must learn and find
# an object, by import and by command, outside the checkout.
#
#     tests/install/pip.sh
#
# $FOVEA_CMAKE holds more options for cmake. If they are those of an earlier build with ccache,
# little is compiled again.
set -eu

root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$root/tests/io/photos/upright.png" "$root/tests/io/photos/exif6.jpg" \
    "$root/examples/python/find.py" .
unset FOVEA_MEMORY PYTHONPATH
export FOVEA_FEATURES=histogram,sift PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1
export CMAKE_ARGS="${FOVEA_CMAKE:-}" CC="${CC:-cc}" TMPDIR="$work" CCACHE_BASEDIR="$work"

python3 -m venv venv
PATH=$work/venv/bin:$PATH

use() {
    rm -f ./*.fovea
    # The second photo is turned by its EXIF tag, so a module must load too.
    python find.py upright.png exif6.jpg | grep -E '^thing (29|30|31) (19|20|21) '
    fovea learn card upright.png -m command.fovea --quiet
    fovea find exif6.jpg -m command.fovea --json | grep -E '"object": *"card"'
    echo "The $1 learns and finds."
}

pip wheel --no-deps --no-cache-dir "git+file://$root"
if python -m zipfile -l fovea-*.whl | grep -E '/lib[^/ ]*\.so' | grep -v /libfovea; then
    echo "The wheel holds a library that is not Fovea's." >&2
    exit 1
fi
pip install --no-compile fovea-*-abi3-*.whl
use wheel

pip uninstall --yes fovea
pip install --no-compile --no-cache-dir "git+file://$root"
use "install from git"
