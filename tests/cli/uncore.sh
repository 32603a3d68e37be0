#!/usr/bin/env bash
# The uncore as the audit's second witness.
. tests/lib.sh

audit() { run "$1" run --repeat 1 --format json --simulate "${@:2}"; }
# The lines that a socket read and wrote, for each line of the kernel's.
traffic() {
	json ".experiments[] | select(.name == \"$1\") | .accesses as \$n | .uncore.sockets |
		map([.\"imc.reads\" / \$n, .\"imc.writes\" / \$n]) == $2"
}
witness_says() { json "any(.findings[]; .witness == \"uncore\" and $1)"; }

audit 0 westmere-ep --only chase-remote,stream-store,stream-store-nt,chase-remote-clean
traffic chase-remote '[[0, 0], [1, 0]]'
traffic stream-store '[[1, 1], [0, 0]]'
traffic stream-store-nt '[[0, 1], [0, 0]]'
json '.experiments[0].totals | ."imc.reads" == 65536 and ."imc.writes" == 0'
witness_says '.experiment == "chase-remote-clean" and (.text | test("true forwards"))'

# A directory's writes are expected, and so is a store that skips its read.
audit 0 sapphire-rapids --only chase-remote,stream-store,stream-update-remote
json '.verdict == "pass" and (any(.findings[]; .cause == "noise") | not)'
witness_says '.experiment == "stream-update-remote" and (.text | test("2.00 a line.*directory"))'
witness_says '.result == "known" and (.text | test("memory directory"))'
witness_says '.result == "known" and (.text | test("without reading it"))'

audit 0 knights-landing --only chase-local,chase-other-node
json '[.experiments[].totals | [."imc.reads", ."edc.reads"]] == [[65536, 0], [0, 65536]]'

audit 0 zen3 --only chase-local
json '.experiments[0].totals."l3.misses" == 65536 and any(.notes[]; test("L3 alone"))'

for factor in 2.2 0.4 0; do
	audit 1 westmere-ep --only chase-local --fault scale-unit:0,$factor
	witness_says '.result == "fail" and .cause == "unit-outlier"'
done
for machine in nehalem haswell-ep skylake-sp sapphire-rapids knights-landing; do
	audit 1 $machine --only stream-load --fault scale-unit:1,0.4
	witness_says '.cause == "unit-outlier" and (.text | test("S0.[a-z]*1 counts 0.40"))'
done

# With the prefetchers on, an excess proves nothing.
audit 0 westmere-ep --only chase-local --backend perf --fault scale-unit:0,2.2
witness_says '.result == "known" and .cause == "unit-outlier"'

for seed in 1 2 3; do
	"$PMUAUDIT" run --repeat 1 --format json --simulate haswell-ep --only stream-store \
		--fault noise:0.5 --seed $seed >"$OUT" 2>"$ERR"
	json '.verdict | . == "pass" or . == "untested"'
done

audit 1 westmere-ep --only chase-remote --fault swap:13,14
witness_says '(.text | test("the memory was not elsewhere"))'

audit 0 westmere-ep --only chase-local --fault drop-write:0x3c0
json 'any(.notes[]; test("The memory controllers were not counted")) and (.experiments[0].totals | has("imc.reads") | not)'
