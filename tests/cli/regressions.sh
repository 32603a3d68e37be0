#!/usr/bin/env bash
# Only evidence is a regression, and the lack of it is no pass.
# shellcheck source=tests/lib.sh
. tests/lib.sh
cd "$SCRATCH" || exit

save() { run "$1" "${@:3}" --format json -o "$2"; }
machine=(run --simulate westmere-ep)
chosen=chase-l1,chase-local,chase-remote,stream-load

for backend in msr perf; do
	audit=("${machine[@]}" --only "$chosen" --backend "$backend")
	save 0 good.json "${audit[@]}"
	for fault in steal noise:0.3 misplace:0.01; do
		save 3 busy.json "${audit[@]}" --fault $fault --baseline good.json
		run 3 compare good.json busy.json
		run 3 compare good.json good.json busy.json --format json
		json '.groups[0].odd == [] and (.findings | any(.result == "skip" and .file == "busy.json"))'
	done
	run 1 "${audit[@]}" --fault noise:0.3 --fault scale:0x2e,0x41,0.5 --baseline good.json \
		--allow miscount
	run 1 "${machine[@]}" --only chase-l1 --backend $backend --fault noise:0.3 --baseline good.json
done

audit=("${machine[@]}" --only "$chosen")
save 0 good.json "${audit[@]}"
edited() {
	jq "$2" good.json >edited.json
	run "$1" compare good.json edited.json
}
skipped='(.experiments[] | select(.name == "chase-remote")).totals = {} |
	.findings |= map(select(.experiment != "chase-remote")) + [{experiment: "chase-remote", result: "skip", text: "", cause: '
edited 1 "$skipped \"topology\"}]"
edited 3 "$skipped \"staging\"}]"
edited 1 'del(.experiments[].totals["read.remote_dram"])'
says 'read.remote_dram was counted before and is not now'
edited 0 '(.findings[].roles | arrays) -= ["read.remote_dram"]'
edited 1 '.experiments = []'
run 3 compare edited.json good.json
edited 1 '.experiments = [] | .findings = []'

# Prefetchers fetch more in one run than in another.
save 0 good.json "${audit[@]}" --backend perf
edited 0 '.experiments[1].totals |= (.llc_misses += 9000 | .["all.any_miss"] += 9000 | .["prefetch.any_miss"] += 9000)'
edited 1 '.experiments[1].totals["read.any_miss"] += 9000'

# A new experiment may show a fault that was accepted before, but no other.
faulty=("${machine[@]}" --fault 'scale:0x2e,0x41,1.2' --allow 'miscount')
save 0 allowed.json "${faulty[@]}" --only chase-local
run 0 "${faulty[@]}" --only chase-local,chase-remote --baseline allowed.json
run 1 "${faulty[@]}" --only chase-local,chase-remote --baseline allowed.json --fault scale:0x0f,0x10,0.5

save 1 bad.json "${machine[@]}" --only chase-local --fault scale:0x2e,0x41,1.2
run 1 compare bad.json bad.json bad.json
says 'bad.json fails by itself'
save 0 other.json run --simulate nehalem --only chase-local
run 1 compare other.json other.json bad.json

run 0 stat --simulate westmere-ep --format json -o good.json chase-remote
edited 0 '.experiments[0].totals.llc_misses += 500'
edited 3 '.experiments[0].totals[] *= 10'
says 'llc_misses went from 65536 to 655360'
run 3 compare edited.json good.json
run 3 compare good.json good.json edited.json
edited 3 '.experiments[0].totals["imc.reads"] *= 10'
edited 3 'del(.experiments[0].totals.llc_misses)'

counts() { printf '%s LLC_MISSES\n%s OFFCORE_RESPONSE.DEMAND_DATA_RD.LOCAL_DRAM\n' "$1" "$1" >"$2"; }
counts 1000000 monday.txt
counts 1000000 tuesday.txt
counts 9000000 friday.txt
explain() { "$PMUAUDIT" explain --profile nehalem "${@:2}" --format json -o "$1"; }
for day in monday tuesday friday; do explain $day.json $day.txt; done
run 0 compare monday.json tuesday.json
run 3 compare monday.json friday.json
explain both.json monday.txt friday.txt
explain reversed.json friday.txt tuesday.txt
run 0 compare both.json reversed.json

save 0 good.json sweep --simulate westmere-ep
save 3 busy.json sweep --simulate westmere-ep --fault noise:1
run 3 compare good.json busy.json

# An older baseline may have had another second event in counter-slots. The slots themselves still count.
slots=(run --simulate zen3 --only counter-slots)
save 0 slots.json "${slots[@]}"
jq 'del(.profile)' slots.json | sed 's/"l2_data.l2_miss"/"fill.l1_miss"/' >older.json
check 'the second event is another' lacks older.json '"l2_data.l2_miss"'
run 0 "${slots[@]}" --baseline older.json
save 1 dead.json "${slots[@]}" --fault dead-counter:4
run 1 compare older.json dead.json
