#!/usr/bin/env bash
# Each kind of core of a hybrid CPU is audited with its own events, counters and perf PMU.
# shellcheck source=tests/lib.sh
. tests/lib.sh
hybrid=(run --simulate alder-lake --repeat 1 --only 'chase-l2,chase-local,counter-slots')
failures='[.findings[] | select(.result == "fail") | .cpu] | unique'

run 0 "${hybrid[@]}" --format json
cp "$OUT" "$SCRATCH/good.json"
json '[.readers[] | [.cpu, .kind, .profile_name, .counters]] ==
	[[1, "P-core", "alder-lake", 8], [2, "E-core", "alder-lake-e", 6]]'
json '[.experiments[] | select(.name | test("counter-slots")) | [.name, .passes]] ==
	[["counter-slots", 8], ["counter-slots@E-core", 6]]'
json '[.findings[] | select(.witness == "uncore" and .result == "pass") | .cpu] == [1, 2]'
json '.registers[] | select(.address == "0x1a4") | .written | index("0x2f") and index("0x3d")'
run 0 report "$SCRATCH/good.json"
says 'P-core, CPU 1, profile alder-lake: pass'
says 'E-core, CPU 2, profile alder-lake-e: pass'

# An event, or a counter, that only one kind has fails only there.
for backend in msr perf; do
	run 1 "${hybrid[@]}" --backend $backend --fault scale:0xd1,0x80,0.8 --format json
	json "$failures == [2]"
	cp "$OUT" "$SCRATCH/bad.json"
	run 1 "${hybrid[@]}" --backend $backend --fault scale:0x2a,0x01,0.8 --format json
	json "$failures == [1]"
done
# An E-core may count a wide load twice, but not a scalar one.
run 0 run --simulate alder-lake --cpu 2 --only stream-saturated,stream-store,chase-local
run 1 run --simulate alder-lake --cpu 2 --only chase-local --fault scale:0xd0,0x81,2
run 1 "${hybrid[@]}" --fault dead-counter:7 --format json
json "$failures == [1]"
run 1 "${hybrid[@]}" --fault scale-unit:1,0.5
says 'imc_free_running1'
run 1 explain "$SCRATCH/bad.json"
says 'P-core, CPU 1, profile alder-lake: pass'
says 'on CPU 2,'
run 1 "${hybrid[@]}" --fault scale:0xd1,0x80,0.8 --allow miscount --baseline "$SCRATCH/good.json"
says 'chase-local@E-core [regression]'

# The options can name one kind.
run 0 "${hybrid[@]}" --cpu 5 --format json
json '.machine.profile == "alder-lake-e" and .readers == null'
run 0 "${hybrid[@]}" --profile alder-lake-e --format json
json '.experiments[0].cpu == 2 and .readers == null'
run 0 "${hybrid[@]}" --profile alder-lake --format json
json '.readers[1].profile_name == "alder-lake-e"'
run 1 "${hybrid[@]}" --profile alder-lake --cpu 5
run 0 run --simulate alder-lake --list --only chase-local@E-core --format json
json '[.experiments[] | [.name, .cpu]] == [["chase-local", 1], ["chase-local@E-core", 2]]'

# No measurement of a record may go unjudged, or be judged by another core's profile.
for edit in 'del(.readers)' 'del(.readers[1])' 'del(.readers[1].profile)' '.readers[1].tag = null' \
	'.readers[1].cpu = 99' '.experiments[0].reader = "x"'; do
	jq "$edit" "$SCRATCH/bad.json" >"$SCRATCH/cut.json"
	refuses 'cannot be judged again' explain "$SCRATCH/cut.json"
	run 0 report "$SCRATCH/cut.json" --format html
done

# perf's counts from the E-cores are read with their profile.
printf 'CPU: GenuineIntel-6-9A\ncpu_atom/cache-misses/ 1000\n' >"$SCRATCH/atom.txt"
"$PMUAUDIT" explain "$SCRATCH/atom.txt" --format json >"$OUT"
json '.machine.profile == "alder-lake-e"'

run 0 run --simulate alder-lake --repeat 1 --only chase-local
never_says Findings
