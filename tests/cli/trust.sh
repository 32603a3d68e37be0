#!/usr/bin/env bash
# `trust`: what it makes of healthy and of broken counters, and of right and wrong formulas.
# shellcheck source=tests/lib.sh
. tests/lib.sh
files=tests/fixtures/trust
skylake=(trust --simulate skylake-sp --repeat 1 --format json)
saved=$SCRATCH/saved.json

# rated NAME STATUS [TEXT], where NAME is "GROUP/METRIC" for LIKWID's.
# shellcheck disable=SC2016 # the variables are jq's
rated() {
	check "$1 is $2${3:+: $3}" jq -en --arg name "$1" --arg status "$2" --arg text "${3:-}" \
		'[input.trust[] | select([.group // empty, .name] | join("/") == $name)] | length == 1 and
		(.[0] | .status == $status and (.text | contains($text)))' "$OUT"
}
copy() { sed "$3" "$files/$2.txt" >"$SCRATCH/groups/$1.txt"; }

mkdir "$SCRATCH/groups"
cp $files/*.txt "$SCRATCH/groups"
copy WEIGHT_DP FLOPS_DP 's/+8\*PMC3/+16*PMC3/; s/100\*sum(PMC1/100*sum(2*PMC1/; s/PMC0,PMC1/PMC0,2*PMC1/'
copy UNIT_DP FLOPS_DP 's/MFLOP/GFLOP/'
copy RATE_DP FLOPS_DP 's,/time/,/,'
copy NARROW_DP FLOPS_DP 's/+8\*PMC3//'
copy FIVE MEM 's/+MBOX5C0//'
copy WIDE MEM 's/\*64/*128/'
run 1 "${skylake[@]}" --likwid "$SCRATCH/groups" --papi $files/papi_events.csv --metrics $files/metrics.json \
	--formula '64 * L2_LINES_IN.ALL' --claims '64 * l2_fills' --formula 'branches - branch-misses' --claims branches
rated instructions good
rated branches good
rated LLC-store-misses good
rated L1-dcache-load-misses caveat 'also counts L1 fills by stores'
rated L1-dcache-load-misses caveat 'Better: MEM_LOAD_RETIRED.L1_MISS'
json '.trust[] | select(.name == "L1-dcache-loads") | .fits == "loads + software prefetches"'
rated L1-dcache-store-misses untested 'has no event in Linux'
rated 'FLOPS_DP/DP [MFLOP/s]' good
rated 'FLOPS_DP/Vectorization ratio' good
rated 'FLOPS_DP/Runtime [s]' untested 'known time'
for group in WEIGHT_DP RATE_DP; do rated "$group/DP [MFLOP/s]" wrong; done
rated 'UNIT_DP/DP [GFLOP/s]' wrong
rated 'WEIGHT_DP/Vectorization ratio' wrong together
rated 'NARROW_DP/DP [MFLOP/s]' caveat 'leaves out 512-bit double-precision FLOPs'
rated 'MEM/Memory read data volume [GiB]' good
for group in FIVE WIDE; do rated "$group/Memory read data volume [GiB]" wrong; done
rated 'MEM/L2 misses' untested 'The encoding of NO_SUCH_EVENT is not known'
rated MEM/Happiness untested 'claims is not known'
rated PAPI_BR_UCN good
rated PAPI_L3_TCM good
rated PAPI_L2_DCW wrong '2 x L2 hits by stores'
rated PAPI_VEC_DP caveat 'also counts scalar'
json 'all(.trust[]; .name != "PAPI_TOT_INS")'
rated stores_per_instr good
rated memory_bandwidth_write good
rated '64 * L2_LINES_IN.ALL' good
rated 'branches - branch-misses' wrong
check 'the record obeys the schema' /usr/bin/jsonschema -i "$OUT" results/record.schema.json

cp "$OUT" "$saved"
run 1 explain "$saved" --format json
check 'it is judged again to the same record' diff <(jq -S . "$saved") <(jq -S . "$OUT")
jq '.trust[0].terms = [] | .trust[1].claims = "(" | .trust[2].formula = "x"' "$saved" >"$SCRATCH/cut.json"
run 1 explain "$SCRATCH/cut.json" --format json
json '.trust[:3] | all(.status == "untested")'
jq '.trust[0].name = "<b>x"' "$saved" >"$SCRATCH/markup.json"
for format in text markdown csv junit tap html; do
	"$PMUAUDIT" report "$SCRATCH/markup.json" --format $format >"$OUT"
	says 'also counts L1 fills by stores'
done
says '<span class="badge caveat">'
says '<main> <h2>Results</h2>'
never_says '<b>x'

# Faults, among them a dead event, which must not pass for "leaves that out".
named=(instructions branches cache-misses LLC-load-misses 'FLOPS_DP/DP*' --likwid "$files/FLOPS_DP.txt")
for backend in perf msr; do
	run 0 "${skylake[@]}" --backend $backend "${named[@]}"
	json '.trust | length == 5 and all(.status == "good")'
	cp "$OUT" "$saved"
	run 1 "${skylake[@]}" --backend $backend "${named[@]}" --baseline "$saved" --fault scale:0xc0,0x00,1.1 \
		--fault scale:0xc4,0x00,0.9 --fault scale:0xc7,0x10,0 --fault scale:0x2e,0x41,0.3 --fault dead-bit:26
	json '.trust | all(.status == "wrong")'
	json '[.findings[] | select(.cause == "regression")] | length == 5'
done
run 1 "${skylake[@]}" "${named[@]}" --baseline "$saved" --fault scale:0x2e,0x41,0.9
rated cache-misses caveat SKL057
json '[.findings[] | select(.result == "fail") | .experiment] == ["perf cache-misses"]'
cp "$saved" "$SCRATCH/same.json"
cp "$OUT" "$SCRATCH/odd.json"
run 1 compare "$saved" "$SCRATCH/same.json" "$SCRATCH/odd.json"
says 'perf cache-misses'
"$PMUAUDIT" trust --simulate skylake-sp --format json "${named[@]}" --fault noise:0.3 >"$OUT"
json '.trust | all(.status != "wrong")'
# The room that prefetchers need must not make an overcount good.
run 3 "${skylake[@]}" --backend perf cache-misses dTLB-load-misses --fault scale:0x2e,0x41,1.1 --fault scale:0x08,0x0e,1.5
for name in cache-misses dTLB-load-misses; do rated $name untested 'above the usual count'; done
run 0 trust --simulate alder-lake --repeat 1 instructions
says 'hold for the P-cores alone; --cpu 2 rates the E-cores'

sed 's/^PMC.*//; s/^FIXC0.*/PMC0 RETIRED_SSE_AVX_FLOPS_ALL/; s/(PMC0+[^)]*)/PMC0/' $files/FLOPS_DP.txt >"$SCRATCH/FLOPS_DP.txt"
run 1 trust --simulate zen3 --repeat 1 --format json --likwid "$SCRATCH/FLOPS_DP.txt"
rated dTLB-loads wrong 'misses of the first-level data TLB'
rated cache-misses caveat 'It counts L2 misses'
rated 'FLOPS_DP/DP [MFLOP/s]' caveat 'also counts single-precision FLOPs'
rated LLC-load-misses untested 'no event on AMD'
# With the prefetchers on, nothing bounds the misses of a chase within the L3.
"$PMUAUDIT" trust --simulate zen3 --backend perf --repeat 1 --format json cache-misses >"$OUT"
json '.trust[0] | .status != "good" and (.text | contains("L2 misses"))'

# A list that gives one event another's unit mask.
mkdir "$SCRATCH/list"
printf 'Family-model,Version,Filename,EventType\nGenuineIntel-6-55-[01234],V1,/core.json,core\n' >"$SCRATCH/list/mapfile.csv"
jq -n '{Events: [4, 8] | map({EventName: "FP_ARITH_INST_RETIRED.\(.)_FLOPS", EventCode: "0xC7", UMask: "0x18", Counter: "0,1,2,3"})}' \
	>"$SCRATCH/list/core.json"
run 1 "${skylake[@]}" --event-dir "$SCRATCH/list" '*_FLOPS' L2_LINES_OUT.NON_SILENT IDQ.MS_UOPS --formula '2 * r01c7'
rated '2 * r01c7' untested 'It counts 2 x scalar double-precision'
rated FP_ARITH_INST_RETIRED.4_FLOPS good
rated FP_ARITH_INST_RETIRED.8_FLOPS wrong 'unit mask of FP_ARITH_INST_RETIRED.4_FLOPS'
rated L2_LINES_OUT.NON_SILENT untested 'It counts L2 evictions'
rated IDQ.MS_UOPS untested 'not modelled'

# From no list at all to a profile that catches a fault.
profile=$SCRATCH/profile.json
run 0 "${skylake[@]}" --profile architectural --scan --emit-profile "$profile"
check 'the sources were found' jq -e '.events | .["load.remote_dram"].name == "r02d3" and .["load.any_miss"].name == "r20d1"' "$profile"
run 0 run --simulate skylake-sp --profile "$profile" --only 'chase-*,basic-*' --repeat 1
run 1 run --simulate skylake-sp --profile "$profile" --only chase-remote --fault scale:0xd3,0x02,0.5
echo '{"format": 1, "name": "mistaken", "description": "a wrong unit mask", "extends": "zen3", "events": {"fill.local_dram": {"name": "X", "event": "0x43", "umask": "0x03"}}}' >"$SCRATCH/mistaken.json"
run 1 sweep --simulate zen3 --repeat 1 --profile "$SCRATCH/mistaken.json" --emit-profile "$profile"
check 'the event was mended' jq -e '.events["fill.local_dram"] | .event == "0x43" and .umask == "0x8"' "$profile"
run 0 run --simulate zen3 --profile "$profile" --only 'chase-*' --repeat 1
