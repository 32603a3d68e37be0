#!/usr/bin/env bash
# `run --cpu all`, or a list: the plan, the verdict, and the part of the machine that is named.
# shellcheck source=tests/lib.sh
. tests/lib.sh
saved=$SCRATCH/saved.json

names() { json "[.findings[].part // empty] == $1"; }

for machine in zen5 granite-rapids; do
	run 0 run --simulate $machine --cpu all --repeat 1 --format json
	json '(.readers | length) == .machine.cpus and all(.readers[]; .backend == "msr")'
	# shellcheck disable=SC2016
	json '([.experiments[] | select(.name | startswith("counter-slots@")) | .cpu as $cpu | .counts[] |
		select(.role == "llc_misses" and .value == 65536) | [$cpu, .counter]] | unique | length) ==
		.machine.cpus * .machine.counters'
	cp "$OUT" "$SCRATCH/$machine.json"

	run 1 run --simulate $machine --cpu all --repeat 1 --fault dead-counter:3@5 --format json
	names '["CPU 5"]'
	json '[.findings[] | select(.result == "fail") | [.cpu, .cause]] | unique == [[5, "dead-counter"]]'
done
cp "$OUT" "$saved"
run 1 explain "$saved" --format json
check 'a record is judged to the same findings' diff <(jq -S . "$saved") <(jq -S . "$OUT")
run 0 report "$saved" --format html
says '<span class="badge fail" title="CPU 5: fail">5</span>'
check 'the drawing has every CPU' test "$(grep -o 'title="CPU [0-9]*: pass"' "$OUT" | wc -l)" = 23
check 'a CPU adds under 16 KiB to a record' test "$(jq -c '.experiments[] | select(.reader == "cpu9")' "$saved" | wc -c)" -lt 16384

# The simulator has no faulty memory or cache, so these are written into the windows.
spoil() {
	jq "(.experiments[] | select($1) | .windows[].values[]) *= 0.5" "$SCRATCH/zen5.json" >"$saved"
	run 1 explain "$saved" --format json
}
spoil '.visit and .node == 3 and .holders == [] and .source != "llc_hit_plain"'
names '["node 3 as a home"]'
spoil '.visit and (.holders[0] // 0) >= 20 and .holders[0] < 24'
names '["L3 5 as a holder"]'
spoil '.name == "chase-remote-node3@cpu11"'
says 'may instead lie with L3 2, which had no other such test'

# Only memory without CPUs may count under the source for extension memory, and it must count.
as_extension='(.experiments[] | select(.name == "chase-remote-node3@cpu11").counts[].role) |=
	({"fill.remote_dram": "fill.other", "fill.other": "fill.remote_dram"}[. // ""] // .)'
jq "$as_extension" "$SCRATCH/zen5.json" >"$saved"
run 1 explain "$saved"
jq "$as_extension | .topology.nodes[3].has_cpus = false" "$SCRATCH/zen5.json" >"$SCRATCH/cxl.json"
run 0 explain "$SCRATCH/cxl.json"
mv "$SCRATCH/cxl.json" "$SCRATCH/zen5.json"
spoil '.name == "chase-remote-node3@cpu11"'

few=(run --simulate zen5 --repeat 1 --only 'counter-slots,chase-local' --format json)
for backend in msr perf; do
	for fault in dead-counter:0 scale-counter:0,1.1 scale-counter:5,0.9 scale:0x43,0x08,0.9; do
		run 1 "${few[@]}" --backend $backend --cpu 4,5 --fault "$fault@5"
		names '["CPU 5"]'
	done
	run 0 run --simulate granite-rapids --only counter-slots --backend $backend --cpu 0,5 --seed 2 --fault smi
	run 1 run --simulate granite-rapids --only counter-slots --backend $backend --cpu 0,5 --fault scale-counter:7,0.9@0
	says 'CPU 0 differs from its peers'
	run 3 "${few[@]}" --backend $backend --cpu 4,5 --fault steal@5
	json '[.findings[] | select(.cause == "counters-taken").cpu] | unique == [5]'
done
run 1 "${few[@]}" --cpu 0-8,16 --fault dead-counter:1@0-1 --fault dead-counter:2@4-7
names '["L3 1", "core 0"]'
run 1 "${few[@]}" --cpu 4,6 --fault dead-counter:1
names '[]'
run 0 "${few[@]}" --cpu 4,6 --fault dead-counter:1@5
run 0 "${few[@]}" --cpu 4,6 --fault dead-counter:1@6 --allow dead-counter
run 3 run --simulate zen5 --cpu 4,6 --only stream-store --format json
check 'one line on standard error stands for all CPUs' test "$(wc -l <"$ERR")" = 1

run 1 run --simulate alder-lake --cpu 1,4,9 --only chase-local --fault scale:0x2e,0x41,0.5@9
says 'CPU 9 differs from its peers: chase-local shows a fault on it, but not on CPU 4.'

# Threads, on this machine.
run 3 run --backend none --cpu all --only chase-l1 --repeat 1 --format json
json "[.experiments[] | select(.visit).cpu] | unique | length == $(nproc)"

plan() { run 0 run --list --cpu all --format json --topology "$1" --profile "$2"; }
plan 'pack:4 group:2 [numa] l3:2 l2:4 l1:1 core:1 pu:2' zen5
json '[.visits[] | select(.name | startswith("chase-llc")).cpu / 8 | floor] | sort == [range(16)]'
json '[.visits[] | select(.name | startswith("chase-near")).holders[0] / 8 | floor] | sort == [range(16)]'
json '[.visits[] | select(.holders == []) | [(.cpu / 32 | floor), .node]] | unique | length == 4 * 8'
json '.visits | group_by(.batch) | all(map(.cpu) | unique | length <= 16 and length == (map(. / 2 | floor) | unique | length))'
# shellcheck disable=SC2016
json '[.visits | group_by(.batch)[] | (map(select(.holders != []) | {l3: (.holders[0] / 8 | floor), cpu}) | unique) as $held |
	.[] as $one | $held[] | select(.cpu != $one.cpu and .l3 == ($one.cpu / 8 | floor))] == []'

cxl='pack:2 [numa(memory=8GB)] [numa(memory=8GB)] l3:1 l2:2 l1:1 core:1 pu:1'
plan "$cxl" zen5
json '[.visits[] | select(.node % 2 == 1) | [.cpu, .node]] == [[1, 1], [3, 3]] and .notes == []'
plan "$cxl" sapphire-rapids
json 'all(.visits[]; .node % 2 == 0) and (.notes[0] | test("untested: node 1, 3"))'

refuses 'a list such as 0-7,16, or all' run --simulate zen5 --cpu 3-1
refuses 'a list such as 0-7,16, or all' run --simulate zen5 --cpu ,
refuses 'CPU 32 does not exist' run --simulate zen5 --cpu 0-4000000000
refuses 'give a whole number' sweep --simulate nehalem --cpu all
refuses 'list fewer CPUs' run --list --cpu all --only '*' --topology 'pack:2 [numa] l3:1 l2:256 l1:1 core:1 pu:1'
refuses 'zen5 has CPUs 0 to 31' run --simulate zen5 --fault steal@32
refuses 'end it as in @5' run --simulate zen5 --fault steal@
refuses 'it is no fault of one CPU' run --simulate zen5 --fault smi@1
