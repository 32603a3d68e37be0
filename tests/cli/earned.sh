#!/usr/bin/env bash
# A pass is earned: broken counters that an excuse could hide, above all that of the prefetchers.
# shellcheck source=tests/lib.sh
. tests/lib.sh

audit() { run "$1" run --format json --only "$2" --simulate "${@:3}"; }
fails() { json "any(.findings[]; .result == \"fail\" and .cause == \"$1\")"; }

# Each factor in turn, on either side of the habits that move LLC_MISSES.
for machine in nehalem westmere-ep haswell-ep broadwell-ep skylake-sp cascade-lake-ap \
	sapphire-rapids granite-rapids knights-landing; do
	seed=1
	for factor in 0.5 0.6 1.3 2 3 100; do
		audit 1 chase-local,stream-load $machine --backend perf --seed $seed --fault scale:0x2e,0x41,$factor
		seed=$((3 - seed))
	done
	audit 1 chase-local,stream-load $machine --backend perf --fault scale:0x2e,0x41,1.1
done

healthy=(run --simulate skylake-sp --backend perf --only chase-local)
run 0 "${healthy[@]}" --format json -o "$SCRATCH/healthy.json"
run 1 "${healthy[@]}" --fault scale:0x2e,0x41,100 --baseline "$SCRATCH/healthy.json"
run 0 "${healthy[@]}" --format json
json '.experiments[0] | .ledger.by_source.prefetch == .accesses and .ledger.source_remainder == 0'
run 0 "${healthy[@]}"
says prefetch

for backend in msr perf; do
	# With every line touched, prefetchers cannot explain a channel that counts too much.
	audit 0 stream-load skylake-sp --backend $backend --prefetch on
	audit 1 stream-load skylake-sp --backend $backend --prefetch on --fault scale-unit:2,1.5
	fails unit-outlier

	audit 1 chase-remote-dirty zen3 --backend $backend --fault scale:0x43,0x10,0
	fails dead-event
	audit 1 chase-near-dirty zen3 --backend $backend --fault scale:0x43,0x04,0
	fails dead-event
	audit 1 stream-store-partial sapphire-rapids --backend $backend --fault dead-bit:1
	fails dead-event
	audit 3 stream-store-nt westmere-ep --backend $backend --fault scale:0x2e,0x41,0
done

# With erratum SKL057, LLC_MISSES vouches for fewer strays than there are. That hides no overcount.
"$PMUAUDIT" run --simulate skylake-sp --seed 55 --only 'chase-remote*' --fault noise:0.419 --format json >"$OUT"
json '.verdict == "untested"'
audit 1 chase-local skylake-sp --seed 55 --fault scale:0xd3,0x01,1.1
audit 1 chase-local skylake-sp --seed 55 --fault scale:0xd3,0x01,1.5 --fault noise:0.1

# A fault in a channel shows in both of its sub-channels.
for factor in 0.6 1.75; do
	audit 1 chase-local granite-rapids --fault scale-unit:2,$factor
	fails unit-outlier
done
# Under noise it no longer accounts for the sum, but the other clusters' idle ones are not to blame.
audit 1 chase-other-node granite-rapids --seed 253 --fault scale-unit:4,0.519 --fault noise:0.133
never_says 'They are broken'

# This fault also inflates the count of prefetches, which must not turn the RFOs into strays.
audit 1 stream-store-partial nehalem --backend perf --fault swap:1,12
fails wrong-source
