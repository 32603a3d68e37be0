#!/usr/bin/env bash
# stat's hardware events, on simulated machines.
. tests/lib.sh

# The report goes to standard error.
stat() {
	run 0 stat --format json --simulate "$@"
	jq '.experiments[0] + {findings, notes, machine, origin}' "$ERR" >"$OUT"
}

for backend in perf msr; do
	stat westmere-ep --backend $backend -- chase-remote
	json ".origin == \"simulated\" and .machine.backend == \"$backend\""
	json '.totals | .llc_misses == 65536 and ."read.remote_dram" == 65536'
	json "[.counts[] | select(.role == \"imc.reads\" and .value > 0) | [.socket, .scope, .route]] |
		unique == [[1, \"socket\", \"$backend\"]]"
	json 'any(.notes[]; test("--rerun counts them all"))'
done
json '.counts[0] | .scope == "cpu" and .unit == "CPU2"'
json '.cpu == 2 and any(.notes[]; test("pinned to CPU 2"))'

stat westmere-ep --node 1 --cpu 0 chase-local
json '.machine.backend == "perf" and .counts[0].scope == "task" and .totals."read.remote_dram" == 65536'

for machine in nehalem haswell-ep sapphire-rapids knights-landing zen3; do
	stat $machine stream-load
	json '(.runs | length) == 1 and .totals.llc_misses > 0 and .verdict != "fail"'
	json 'any(.counts[]; (.scope == "socket" or .scope == "shared-cache") and .value > 0)'
done

run 0 stat --simulate skylake-sp --rerun chase-local
complains 'SIMULATED'
complains '= remainder'
complains 'l3_miss_ratio 1.0000'
complains 'Scope socket: every core, the kernel and I/O, not one program alone'
complains 'S0.imc5'
complains 'socket 0 MB/s'
check 'nothing on standard output' test ! -s "$OUT"

# Too many events: the proposed split works, and so does --rerun.
events=llc_misses,read.remote_dram,read.remote_hitm,read.llc_hit,imc.reads
refuses 'give --rerun to run the command 2 times' stat --simulate westmere-ep -e $events -- touch "$SCRATCH/ran"
check 'the command did not run' test ! -e "$SCRATCH/ran"
mapfile -t lists < <(grep -oE -- '-e [^ ]*[^, ]' "$ERR" | cut -c 4-)
check 'two lists are proposed' test ${#lists[@]} -eq 2
for list in "${lists[@]}"; do run 0 stat --simulate westmere-ep -e "$list" true; done
stat westmere-ep --rerun -e $events chase-remote
json '(.runs | length) == 2 and .totals.llc_misses == 65536 and .totals."read.llc_hit" == 0'
json '[.counts[] | select(.role == "llc_misses") | [.run, .value]] == [[1, 65536], [2, 65536]]'
stat westmere-ep --rerun -e $events --fault noise:1 chase-remote
json 'any(.findings[]; .text | test("The runs did different work"))'
refuses 'or split them' stat --simulate westmere-ep -e imc.reads,imc.writes,UNC_L3_MISS.READ,UNC_L3_MISS.WRITE,l3.misses true

# Each run is a real run. A signal ends the series, and what is missing is not zero.
run 3 stat --simulate westmere-ep --rerun -e $events -- sh -c "echo once; exit 3"
check 'it ran twice' test "$(grep -c once "$OUT")" -eq 2
run 137 stat --simulate westmere-ep --rerun -e $events -o "$SCRATCH/record" --format json -- sh -c 'kill -9 $$'
check 'the second run is not counted' jq -e '.experiments[0] | (.totals | has("read.llc_hit") | not) and
	any(.counts[]; .event == "read.llc_hit" and .status == "not-counted")' "$SCRATCH/record"

# No role is counted twice, nor from a part of it.
stat skylake-sp -e 'llc_misses, r412e' -e llc_misses -e imc.reads,UNC_M_CAS_COUNT.RD,uncore_imc/cas_count_read/ chase-local
json '.totals == {llc_misses: .counts[0].value, "imc.reads": .counts[0].value} and .counts[0].value > 0'
stat westmere-ep -e MEM_LOAD_RETIRED.LLC_UNSHARED_HIT chase-llc
json '.totals == {} and .counts[0].value > 0'

# -a sees the CPU that prepares the lines, too.
for backend in perf msr; do
	stat westmere-ep --backend $backend -a --per-socket -e llc_misses chase-remote-clean
	json '[.counts[] | [.unit, .scope, .value > 1000]] == [["S0", "cpu", true], ["S1", "cpu", true]]'
	stat westmere-ep --backend $backend -a --per-cpu --cpu 5 -e read.remote_dram chase-remote
	json '(.counts | length) == 24 and [.counts[] | select(.value > 0) | [.unit, .value]] == [["CPU5", 65536]]'
	stat westmere-ep --backend $backend --fault steal -e llc_misses chase-local
	json '.totals == {} and .counts[0].value == null and any(.findings[]; .cause == "counters-taken")'
done

stat skylake-sp --backend msr -e home.reads_remote chase-remote
json '[.counts[] | select(.value > 0) | [.socket, .route]] | unique == [[1, "msr"]]'
stat haswell-ep -e l3.misses,home.reads_remote chase-remote
json '.totals."l3.misses" >= 65536 and ([.counts[] | select(.value > 0) | [.role, .socket]] |
	unique == [["home.reads_remote", 1], ["l3.misses", 0]])'
stat zen3 -e dram_channel_data_controller_0,dram_channel_data_controller_7 stream-load
json '[.counts[] | .value > 8000] == [true, false, true, false] and any(.notes[]; test("only approximates"))'
stat haswell-ep --fault scale-unit:0,2.2 -e imc.reads stream-load
json 'any(.findings[]; .cause == "unit-outlier" and .result == "known")'
run 3 stat --simulate westmere-ep --backend msr --fault drop-write:0x186 true
complains 'after a write of'
refuses "has no event 'edc.reads'" stat --simulate skylake-sp -e edc.reads true
refuses 'no kernel to count page-faults' stat --simulate nehalem -e page-faults true

# A saved record is judged again as it was live.
for options in 'westmere-ep --rerun' 'haswell-ep --fault scale-unit:0,2.2' 'zen3 -a -I 10'; do
	# shellcheck disable=SC2086
	run 0 stat --simulate $options -o "$SCRATCH/saved.json" stream-load
	"$PMUAUDIT" explain "$SCRATCH/saved.json" --format json >"$OUT"
	json '(.findings | length > 0) and all(.findings[]; .result != "pass" or .detail)'
	check "explain gives back the record of $options" cmp "$SCRATCH/saved.json" "$OUT"
done
