#!/usr/bin/env bash
# The conclusions of `reproduce` follow the machine: its model, its faults and its backend.
. tests/lib.sh

# on STATUS CASE MACHINE [OPTION...]
on() { run "$1" reproduce "$2" --simulate "$3" --repeat 1 --format json "${@:4}"; }

# concludes APPEARED 'EXPLANATION...': exactly those are supported.
concludes() {
	json ".case | .appeared == $1 and
		([.explanations[] | select(.supported) | .name] | join(\" \")) == \"$2\""
}
leaves_open() { json ".case.explanations[] | select(.name == \"$1\") | .supported == null"; }
finds() { json "any(.findings[]; .result == \"$1\" and .cause == \"$2\")"; }

# figure VARIANT 'TEST': a test of that variant's figures.
figure() { json ".experiments[] | select(.name == \"$1\") | .figures | $2"; }

cannot_host() {
	on 3 "$1" "$2"
	complains "$3"
	json '.verdict == "untested" and .case.appeared == null and .experiments == []'
}

run 0 reproduce --format json
json '.cases | length == 6'
mapfile -t cases < <(jq -r '.cases[] | "\(.name) \(.simulate)"' "$OUT")
run 0 reproduce
for row in "${cases[@]}"; do
	says "${row% *}"
	check "its page gives the command" \
		grep -q "reproduce ${row% *} --simulate ${row#* }" docs/reproduce.md
done
refuses "unknown case 'remote'; choose from remote-cache-fwd," reproduce remote
refuses 'one case at a time' reproduce shared-uncore uncore-units
refuses 'bad --tolerance' reproduce shared-uncore --tolerance 2
refuses 'add --simulate' reproduce shared-uncore --fault steal

cannot_host remote-cache-fwd nehalem 'there is no second package'
cannot_host remote-cache-fwd haswell-ep 'only Nehalem and Westmere'
cannot_host missing-llc-misses zen3 'no event for retired loads'
cannot_host uncore-units zen3 'memory channels'
cannot_host l1-miss-ratio knights-landing 'fill buffer'

on 0 remote-cache-fwd westmere-ep --fault noise:0.01
concludes true 'local-dram merged-sources'
finds known merged-sources
figure as-reported '.bit_12 > 0.8 and .bit_13 < 0.02 and .bit_14 < 0.02'
figure remote-memory '.bit_12 < 0.02 and .bit_13 > 0.8'
figure shared-clean '.bit_12 > 0.97 and .memory_reads < 0.03'
figure shared-dirty '.bit_11 > 0.97'
on 1 remote-cache-fwd westmere-ep --profile nehalem
concludes true 'local-dram merged-sources'
says 'bit 12, which profile nehalem calls REMOTE_CACHE_FWD, counts lines from local DRAM'
on 1 remote-cache-fwd westmere-ep --fault swap:12,14
concludes false ''
says 'does not count lines from local DRAM; bit 14 does'
on 1 remote-cache-fwd westmere-ep --fault dead-bit:13
finds fail dead-event

on 0 missing-llc-misses nehalem --fault noise:0.01
concludes true 'l1-prefetch set-up'
figure controlled '.gap | fabs < 0.03'
figure l1-prefetch '.gap > 0.5 and (.gap - .other_reads | fabs) < 0.03'
figure set-up '(.rfos - 4 | fabs) < 0.1'
json 'all(.experiments[].figures;
	.loads + .other_reads + .rfos + .code + .rest - .llc_misses | fabs < 0.001)'
json '[.experiments[] | select(.name | test("cop")) | .neighbours | length] == [0, 1, 2]'
on 0 missing-llc-misses skylake-sp
figure l1-prefetch '.prefetches > 0.5 and .other_reads < 0.03 and (.rest | fabs) < 0.03'
on 0 missing-llc-misses nehalem --backend perf
concludes true 'set-up'
leaves_open l1-prefetch
on 1 missing-llc-misses nehalem --fault scale:0x2e,0x41,3
concludes true 'l1-prefetch set-up miscount'
on 1 missing-llc-misses nehalem --fault dead-bit:1
finds fail dead-event

on 0 shared-uncore westmere-ep
concludes true shared-counters
figure as-reported '.llc_misses < 1.03 and .l3_misses > 1.5 and .memory_reads > 1.5'
figure two-neighbours '.llc_misses < 1.03 and .memory_reads > 2.5'
figure other-socket '.l3_misses < 1.03 and .memory_reads < 1.03'
on 0 shared-uncore zen3
figure as-reported '.l3_misses > 1.5 and .memory_reads == null'
on 0 shared-uncore nehalem
leaves_open whole-machine
on 1 shared-uncore westmere-ep --fault scale-unit:0,0
finds fail unit-outlier

on 0 uncore-units haswell-ep
concludes false ''
figure update '.units == 4 and .reads > 0.97 and .writes > 0.97 and .write_imbalance < 1.05'
on 1 uncore-units knights-landing --fault scale-unit:0,2.2
concludes true miscount
figure write '.write_imbalance - 2.2 | fabs < 0.05'
on 0 uncore-units sapphire-rapids
concludes true idle-units
on 3 uncore-units nehalem --fault scale-unit:0,0 --fault scale-unit:1,0 --fault scale-unit:2,0
leaves_open miscount

on 0 l1-miss-ratio skylake-sp
concludes true fill-buffer
figure stride-64 '.gap < 0.03'
figure as-reported '.gap > 0.4 and .gap == .fill_buffer'
figure stride-8 '.gap > 0.8 and .gap == .fill_buffer'
figure in-l1 '.hits > 0.97'
on 0 l1-miss-ratio nehalem
concludes true fill-buffer
on 1 l1-miss-ratio skylake-sp --fault scale:0xd1,0x40,0
concludes true miscount
on 0 l1-miss-ratio haswell-ep --fault scale:0xd1,0x40,0.5
finds known erratum

on 0 prefetch-hides-misses haswell-ep
concludes true prefetch
figure as-reported '.loads < 0.2 and .memory_reads > 0.97'
figure no-prefetch '.loads > 0.97 and .prefetches == 0'
json '.machine.prefetch == "varied"'
on 0 prefetch-hides-misses haswell-ep --backend perf
concludes true prefetch
says 'In random order'
on 1 prefetch-hides-misses skylake-sp --fault scale:0xd1,0x20,0.05
concludes true miscount

for fault in steal misplace:0.1 drop-write:0x1a4; do
	on 3 prefetch-hides-misses haswell-ep --fault $fault
done
on 3 prefetch-hides-misses haswell-ep --fault noise:1 --repeat 3
json '.case.appeared == null and all(.case.explanations[]; .supported == null)'

never_fails() {
	"$PMUAUDIT" reproduce "$1" --simulate "$2" --fault noise:0.01 --repeat 1 --format json >"$OUT"
	jq -en 'input | .verdict == "pass" or (.verdict == "untested" and .experiments == [])' "$OUT"
}
for machine in nehalem westmere-ep haswell-ep skylake-sp sapphire-rapids knights-landing zen3; do
	for case in shared-uncore uncore-units l1-miss-ratio prefetch-hides-misses; do
		check "$case passes on a noisy $machine, or cannot start" never_fails $case $machine
	done
done

run 0 reproduce uncore-units --simulate haswell-ep
says SIMULATED
says 'S0.imc3'
says 'The discrepancy did not appear.'
check 'it fits 80 columns' awk 'length > 80 { exit 1 }' "$OUT"
cp "$OUT" "$SCRATCH/direct"
run 0 reproduce uncore-units --simulate haswell-ep --format json --output "$SCRATCH/record"
run 0 report "$SCRATCH/record"
check 'a saved record reads the same' cmp "$OUT" "$SCRATCH/direct"
check 'it obeys the schema' /usr/bin/jsonschema -i "$SCRATCH/record" results/record.schema.json
for format in text tap junit markdown html; do
	run 0 reproduce l1-miss-ratio --simulate skylake-sp --format $format
	says 'The discrepancy appeared'
	says 'fill-buffer'
done
run 0 reproduce l1-miss-ratio --simulate skylake-sp --format csv
says MEM_LOAD_RETIRED.FB_HIT
run 0 reproduce l1-miss-ratio --simulate skylake-sp --verbose
says 'load.fb_hit = MEM_LOAD_RETIRED.FB_HIT'

# The kernels of this machine itself, with their set-up and their neighbours.
run 3 reproduce missing-llc-misses --backend none --profile nehalem --repeat 1 --format json
json '.origin == "measured" and .case.appeared == null'
json '.experiments[0] | .status == "timed" and .ns_per_access > 0 and .totals == {}'
