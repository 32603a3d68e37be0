#!/usr/bin/env bash
# Follows the contributors' page in a copy of the tree: a new experiment, and a new quantity.
# shellcheck source=tests/lib.sh
. tests/lib.sh

mkdir "$SCRATCH/tree"
cp -r Makefile bench docs include msr pmu results scripts "$SCRATCH/tree"
steps=$(sed -n '/^## Adding an experiment/,/^## Glossary/p' docs/contributing.md |
	sed -n '/^\x60\{3\}sh/,/^\x60\{3\}$/p' | grep -v '^\x60\{3\}\|^make\|^build/')
cd "$SCRATCH/tree" || exit
touch "$SCRATCH/before"
check 'the steps work' bash -e -c "$steps"
check 'and touch no C' diff <(find . -type f -newer "$SCRATCH/before" | sort) - <<'END'
./bench/experiments/audit/page-stride.json
./pmu/profiles/skylake-sp.json
./pmu/quantities.def
END
check 'it builds' make -s -j"$(nproc)" CFLAGS=-O0 build/pmuaudit
PMUAUDIT=$PWD/build/pmuaudit

run 0 run --simulate skylake-sp --only chase-page-stride --format json
json '.experiments | length == 1 and .[0].stride == 4160 and .[0].totals["read.local_dram"] == .[0].accesses'
run 1 run --simulate skylake-sp --only chase-page-stride --fault dead-bit:26

for backend in msr perf; do
	audit=(run --simulate skylake-sp --backend "$backend" --only 'chase-local,stream-update')
	run 0 "${audit[@]}" --format json
	json '[.experiments[] | .totals.accesses / .accesses | round] == [1, 2]'
	run 1 "${audit[@]}" --fault scale:0xd0,0x83,1.1 --format json
	json '[.findings[] | select(.result == "fail") | [.role, .cause]] | unique == [["accesses", "miscount"]]'
done
