#!/bin/sh
# Runs fuzzers one after another. Each keeps its corpus, and any finding, in BUILD/fuzz/NAME.
#
#     tests/fuzz/run.sh BUILD SECONDS [NAME...]
set -eu

here=$(realpath "$(dirname "$0")")
build=$(realpath "$1")
seconds=$2
shift 2
[ $# != 0 ] || set -- caches carmen cdr http index map mcap memory names picture safetensors world

for name; do
    mkdir -p "$build/fuzz/$name/corpus"
    cd "$build/fuzz/$name"
    case $name in
    memory) cp "$here/../memory/format1.fovea" "$here/seeds/$name"* corpus/ ;;
    picture) cp "$here"/../io/photos/*.jpg "$here"/../io/photos/*.png corpus/ ;;
    *) cp "$here/seeds/$name"* corpus/ ;;
    esac
    words=
    [ ! -f "$here/words/$name.dict" ] || words=-dict=$here/words/$name.dict
    "$build/fuzz-$name" -max_total_time="$seconds" -timeout=60 -print_final_stats=1 \
        ${words:+"$words"} corpus
done
