#!/usr/bin/env bash
# The fuzz targets build, and survive their seeds and a fixed number of mutations.
source tests/lib.sh

if ! command -v clang >/dev/null; then
	skip_unless_ci 'clang is not installed'
	exit
fi
for target in experiment explain profile trust; do
	check "fuzz_$target" scripts/fuzz $target -seed=1 -runs=2000
done
