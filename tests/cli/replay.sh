#!/usr/bin/env bash
# `explain RECORD` judges a saved record again, and comes to what the live command did.
# shellcheck source=tests/lib.sh
. tests/lib.sh
saved=$SCRATCH/saved.json

# Saves what a command finds, and expects that exit code from it and from its record.
replays() {
	run "$@" --format json
	cp "$OUT" "$saved"
	run "$1" explain "$saved" --format json
	check 'to the same record' diff <(jq -S . "$saved") <(jq -S . "$OUT")
}

machines=$("$PMUAUDIT" run --simulate none 2>&1 | sed 's/.*choose one of //; s/,//g')
check 'the machines were found' test "$(wc -w <<<"$machines")" -ge 12
for machine in $machines; do
	anchor=0x2e,0x41
	[[ $machine == zen* ]] && anchor=0x43,0x01
	replays 0 run --simulate "$machine" --seed 2 --fault smi
	replays 1 run --simulate "$machine" --backend perf --fault "scale:$anchor,0" --repeat 1 \
		--only 'chase-l*,stream-load'
done
replays 1 run --simulate westmere-ep --profile nehalem --only 'chase-*'
replays 1 run --simulate skylake-sp --fault scale-unit:1,0.5 --fault dead-counter:2 --only chase-local
replays 3 run --simulate nehalem --fault steal --only chase-local
replays 3 run --simulate nehalem --fault noise:1 --only chase-local
replays 0 run --simulate skylake-sp --fault small-l3:0.02 --only 'chase-l*'
replays 3 run --backend none --only 'chase-l1,chase-l2' --repeat 1
replays 0 bench chase --simulate nehalem --threads 2 --chains 1,4 --size 1MiB --repeat 1
replays 1 sweep --simulate nehalem --fault swap:12,14 --repeat 1
replays 0 reproduce remote-cache-fwd --simulate westmere-ep --repeat 1

replays 1 run --simulate nehalem --fault scale:0x2e,0x41,1.05 --only chase-local
run 0 explain "$saved" --tolerance 10%
says 'Verdict: PASS'
run 1 explain - <"$saved"

# Only the raw windows count: what was derived from them is worked out anew.
run 0 run --simulate nehalem --only chase-local --format json
cp "$OUT" "$saved"
json '.experiments[0].windows | any(.empty) and any(.empty | not)'
jq '.experiments[0] |= (.totals.llc_misses = 0 | .counts[0].samples = [0])' "$saved" >"$SCRATCH/derived.json"
run 0 explain "$SCRATCH/derived.json"
jq '(.experiments[0].windows[] | select(.empty | not) | .values[0]) *= 2' "$saved" >"$SCRATCH/raw.json"
run 1 explain "$SCRATCH/raw.json"
for edit in 'del(.experiments[0].windows)' 'del(.profile)' '.experiments[0].cpu = 999' '.topology.nodes = []'; do
	jq "$edit" "$saved" >"$SCRATCH/cut.json"
	refuses 'cannot be judged again' explain "$SCRATCH/cut.json"
done

# A gate's findings are not the judge's.
run 0 run --simulate nehalem --only chase-local --fault scale:0x2e,0x41,2 --allow miscount --format json
cp "$OUT" "$saved"
run 1 explain "$saved"
says 'without the --allow'

# results/README.md says what today's judge must make of each record.
for record in results/*/*.json; do
	expected=$(sed -n "s,^| \x60${record#results/}\x60 | \([0-3]\) |.*,\1,p" results/README.md)
	run "${expected:-99}" explain "$record"
done
