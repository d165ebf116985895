#!/bin/sh
# Cross-compiles Fovea for 64-bit ARM, and runs its tests under qemu as on a Raspberry Pi 5. Start it
# as `./run test-arm`, which first installs the compiler and qemu.
#
#     tests/install/aarch64.sh [kernels] [ARGUMENT FOR CTEST...]
#
# `kernels` builds only the vector kernels and their tests. $QEMU_CPU names another core.
# shellcheck disable=SC2046,SC2086 # Lists of words are split on purpose.
set -eu

root=$(realpath "$(dirname "$0")/../..")
export QEMU_CPU="${QEMU_CPU:-cortex-a76}"

configure() {
    cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING -DFOVEA_WERROR=ON \
        --toolchain "$root/cmake/aarch64-toolchain.cmake" -DCMAKE_SYSROOT="$sysroot" \
        ${FOVEA_CMAKE:-} "$@"
}

use_folder() {
    build=$(realpath -m "${FOVEA_BUILD:-$root/$1}")
    sysroot=$build/sysroot
}

if [ "${1:-}" = kernels ]; then
    shift
    use_folder build-aarch64-kernels
    "$root/tests/install/sysroot.sh" "$sysroot" libc6-dev libcmocka-dev
    configure -DFOVEA_KERNELS_ONLY=ON
else
    use_folder build-aarch64
    "$root/tests/install/sysroot.sh" "$sysroot" $(grep -e '^[^#]*-dev$' "$root/packages.txt") \
        libpython3-dev python3-cffi python3-numpy python3-pytest
    cat >"$build/python3" <<END
#!/bin/sh
PYTHONHOME='$sysroot/usr' exec qemu-aarch64 -L '$sysroot' -0 "\$0" '$sysroot/usr/bin/python3' "\$@"
END
    chmod +x "$build/python3"
    configure -DFOVEA_PYTHON=ON -DPython_EXECUTABLE="$build/python3" \
        -DPython_INCLUDE_DIR="$sysroot/usr/include/$(readlink "$sysroot/usr/bin/python3")"
    # Emulation is too slow for the tests that drive a robot or watch a video.
    [ $# != 0 ] || set -- --tests-regex \
        '^(attention|base|codec|dinov2|features|image|memory|pursuit|recognition|segment)/'
fi
cmake --build "$build" --parallel "$(nproc)"
ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
