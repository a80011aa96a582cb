#!/bin/bash
# The fuzzers' seeds, and every input with which they have found a fault, under the sanitizers.
. test/support/shell.bash

replay() {
    FUZZ_TARGET=$1 ASAN_OPTIONS=hard_rss_limit_mb=1000:max_allocation_size_mb=1000 \
        exits 0 timeout 60 "$BUILD/sanitized/fuzz/replay" "$SOURCE/test/fuzz/inputs/$1"/*
}

for inputs in test/fuzz/inputs/*; do
    eval "test_${inputs##*/}() { replay ${inputs##*/}; }"
done

run_tests
