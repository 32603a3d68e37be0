#!/usr/bin/env bash
# Files of experiments: saving them, running them, their own expectations, and what they cannot do.
# shellcheck source=tests/lib.sh
. tests/lib.sh

POST=$PWD/tests/fixtures/experiments/post.json
SCHEMA=$PWD/results/experiment.schema.json
FILE=$SCRATCH/file.json
MODEL=(--simulate skylake-sp --repeat 1)
FAULT=(--fault 'scale:0x2e,0x41,1.2')
edit() { jq ".experiments[0] |= ($1)" "$POST" >"$FILE"; }
found() { json "any(.findings[]; .result == \"$1\" and .cause == \"$2\")"; }

# Saved and given to run, a shape does what it did.
SHAPE=(bench chase --size 64MiB --node interleave --threads 4 --count)
HALVES='.experiments[0] | [.totals["read.local_dram", "read.remote_dram"] / .accesses * 100 | round] == [50, 50]'
run 0 "${SHAPE[@]}" "${MODEL[@]}" --save-experiment "$SCRATCH/shape.json" --format json
jq '.experiments[0].totals' "$OUT" >"$SCRATCH/totals"
run 0 run "$SCRATCH/shape.json" "${MODEL[@]}" --format json
json "$HALVES"
check 'to the same counts' diff "$SCRATCH/totals" <(jq '.experiments[0].totals' "$OUT")
run 1 run "$SCRATCH/shape.json" "${MODEL[@]}" "${FAULT[@]}"

run 0 bench load --stride 64,256 --size 16MiB --prefetch off -e 'cpu/event=0xc0,umask=0/, llc_references' \
	"${MODEL[@]}" --save-experiment "$SCRATCH/list.json"
check 'each shape has its events' jq -e '[.experiments[].events] ==
	[range(2) | ["cpu/event=0xc0,umask=0/", "llc_references"]]' "$SCRATCH/list.json"
run 0 run "$SCRATCH/list.json" "$POST" --simulate haswell-ep --list
says 'stride=256'
says 'post'
run 0 run "$SCRATCH/list.json" - --only post "${MODEL[@]}" --format json <"$POST"
json '[.experiments[].name] == ["post"]'

# The guide's gap appears with the L1's prefetchers, and only with them.
read -ra guide < <(sed -n 's/^ *pmuaudit \(bench .*\) --save-experiment.*/\1/p' docs/recreate-a-post.md)
run 0 "${guide[@]}" --repeat 1 --format json
json '[.experiments[].totals | .llc_misses / .["load.local_dram"]] | .[0] < 1.03 and .[1] > 3'
sed -n '/^{/,/^]}/p' docs/experiments.md >"$FILE"
run 0 run "$FILE" "${MODEL[@]}"

# A file's own expectations.
for backend in msr perf; do
	run 0 run "$POST" "${MODEL[@]}" --backend $backend
	says 'an access, and the file expects known.llc_misses'
	run 1 run "$POST" "${MODEL[@]}" --backend $backend --fault scale:0x2e,0x41,2 --format json
	found fail expectation
done
cp "$OUT" "$SCRATCH/record.json"
run 1 explain "$SCRATCH/record.json" --format json
check 'the record is judged again to the same' diff <(jq -S . "$SCRATCH/record.json") <(jq -S . "$OUT")
jq '.experiments[0].experiment.expect[0].count = "(("' "$SCRATCH/record.json" >"$FILE"
run 1 explain "$FILE"

expects() {
	edit ".expect = [$2]"
	run "$1" run "$FILE" "${MODEL[@]}" "${@:3}"
}
expects 1 '{count: "llc_misses", at_most: 0.9}'
expects 0 '{count: "llc_misses", at_most: 0.9}' --allow expectation
expects 1 '{count: "llc_misses", at_least: "1.1 * accesses"}'
expects 0 '{count: "llc_misses", equals: 1.02}'
expects 1 '{count: "llc_misses", equals: 1.02, tolerance: 0.01}'
expects 0 '{count: "retired_instructions", equals: "known.instructions"}'
expects 3 '{count: "llc_misses / read.remote_dram", at_least: 1}'
says 'division by zero'
expects 3 '{count: "fill.local_dram", at_most: 5}'
says 'fill.local_dram has no value on this machine'

# With the set-up nothing else is judged, and a bound that a dead counter meets earns no pass.
edit '.with_set_up = true | .expect = [{count: "llc_misses", at_most: 9}]'
run 3 run "$FILE" "${MODEL[@]}"
edit '.with_set_up = true | .expect = [{count: "llc_misses", at_least: 0.9}]'
run 0 run "$FILE" "${MODEL[@]}" --format json -o "$SCRATCH/baseline.json"
run 0 run "$FILE" "${MODEL[@]}" --baseline "$SCRATCH/baseline.json"
run 1 run "$FILE" "${MODEL[@]}" --baseline "$SCRATCH/baseline.json" --fault scale:0x2e,0x41,0 --format json
json 'any(.findings[]; .cause == "regression")'

edit '.prefetch = "off" | .expect[0].equals = 7'
run 3 run "$FILE" "${MODEL[@]}" --backend perf
says 'the prefetchers could not be switched'

# What another machine lacks is untested, never passed.
edit '.events += ["NO_SUCH_EVENT"]'
run 3 run "$FILE" "${MODEL[@]}"
says ".events[1]: unknown event 'NO_SUCH_EVENT'"
jq '.experiments += [{name: "far", home: "node", node: 7}]' "$POST" >"$FILE"
run 3 run "$FILE" "${MODEL[@]}"
jq '.experiments += [{name: "far", home: "node", node: 7, optional: true}]' "$POST" >"$FILE"
run 0 run "$FILE" "${MODEL[@]}"

jq '.experiments += [{name: "l3", footprint: "l3", expect: [{count: "llc_misses", at_most: 9}]}]' "$POST" >"$FILE"
run 3 run "$FILE" --simulate westmere-ep --fault small-l3:0.02
says "the file's expectations are untested"

rejects() {
	edit "$1"
	refuses "file.json: .experiments[0]$2" run "$FILE" "${MODEL[@]}"
}
for key in msr register command profile output; do
	rejects ".$key = \"0x1a4\"" ".$key is not a known key"
done
rejects '.kernel = "/bin/sh"' '.kernel must be chase, '
rejects '.name = "../x"' '.name must be 1 to 64 letters'
rejects '.bytes = "64MiB"' '.bytes must be a whole number'
rejects '.bytes = 1e13' '.bytes asks for'
rejects '.bytes = 4294967296 | .copies = 2' '.bytes asks for 12 GiB'
rejects '.copies = 8' '.copies is more than 7'
rejects '.kernel = "chase" | .with_set_up = true' '.with_set_up applies only to streams'
rejects '.kernel = "triad" | .copies = 1' '.copies applies only to streams over one array'
rejects '.kernel = "flush"' '.kernel flush only prepares'
rejects '.node = 1' '.node applies only to'
refuses 'one CPU at a time' run "$POST" "${MODEL[@]}" --cpu all
rejects '.stride = 3' '.stride cannot be 3'
rejects '.events = [range(65) | "cycles"]' '.events has more than 64'
rejects '.expect[1].count = "llc_misses / refs"' '.expect[1].count: an unknown name at character 14'
rejects '.expect[0].at_most = 1' '.expect[0] needs either'
rejects '.expect[0].tolerance = 3' '.expect[0].tolerance must be'
refuses "another experiment is called 'post'" run "$POST" "$POST" "${MODEL[@]}"
refuses 'is a record of a run' run "$SCRATCH/baseline.json" "${MODEL[@]}"
refuses 'give --only chase-local' run chase-local "${MODEL[@]}"
run 3 run "$POST" "${MODEL[@]}" --timeout 0.000001
refuses 'limit of 1 MiB' run /dev/zero "${MODEL[@]}"
refuses 'would overwrite' run "$FILE" "${MODEL[@]}" -o "$FILE"
jq -n '{format: 1, experiments: [range(65) | {name: "e\(.)"}]}' >"$FILE"
refuses 'more than 64' run "$FILE" "${MODEL[@]}"
edit '.events += ["msr/tsc/", "../../etc/passwd", "uncore_imc_0/event=4/"]'
run 3 run "$FILE" "${MODEL[@]}" --format json
json '[.findings[] | select(.text | startswith(".events["))] | length == 3'

edit '.summary = "\u001b[2J<script>" | .expect[0].summary = .summary | .events += ["cpu/event=0xc0,name=\u001b[2J<script>/"]'
for format in text markdown html; do
	run 0 run "$FILE" "${MODEL[@]}" -v --format $format
	never_says $'\e'
	[[ $format == text ]] || check 'markup stays text' grep -qv '[^\]<script>' <(tr -d '\n' <"$OUT")
done

# A case's variants, on a healthy machine.
run 0 reproduce l1-miss-ratio "${MODEL[@]}" -e cpu/event=0xc0,name=mine/ --save-experiment "$SCRATCH/case.json"
says 'mine'
run 0 run "$SCRATCH/case.json" "${MODEL[@]}"
says 'mine'
refuses "unknown event 'nothing'" reproduce l1-miss-ratio "${MODEL[@]}" -e nothing
refuses 'needs a case' reproduce --save-experiment "$FILE"

# The schema and the loader agree.
instances=()
for file in "$POST" "$SCRATCH"/{shape,list,case}.json bench/experiments/audit/*.json; do instances+=(-i "$file"); done
check 'all obey the schema' /usr/bin/jsonschema "${instances[@]}" "$SCHEMA"
check 'it has the keys of the loader' diff <(jq -r '.. | .properties? // empty | keys[]' "$SCHEMA" | sort -u) \
	<(sed -n 's/^\t[A-Z]*("\([^"]*\)".*/\1/p' bench/record/experiments.c | sort -u)
while read -r key words; do
	rejects ".$key = 0" ".$key must be $words"
done < <(jq -r '.["$defs"].experiment.properties | del(.prefetch) | to_entries[] | select(.value.enum) |
	"\(.key) \(.value.enum[:-1] | join(", ")) or \(.value.enum[-1]);"' "$SCHEMA")
