#!/usr/bin/env bash
# A CPU without a profile: what it gets, what it may borrow, and what a file can make us write.
# shellcheck source=tests/lib.sh
. tests/lib.sh
brief=(--repeat 1 --only 'chase-l2,chase-local')
intel=(run --simulate granite-rapids --fault 'cpuid:6,0xf0' "${brief[@]}")
amd=(run --simulate zen5 --fault 'cpuid:0x1b,0' "${brief[@]}")

run 0 "${intel[@]}" --only 'basic-*'
says 'profile architectural'
says 'borrow the nearest with --profile granite-rapids'
run 1 "${intel[@]}" --only 'basic-*' --fault scale:0xc4,0,0.5
run 3 run --simulate alder-lake --fault cpuid:0x12,1 "${brief[@]}"
says '--profile arrow-lake.'
says '--profile arrow-lake-e.'
run 3 run --simulate nehalem --fault cpuid:6,0x5c "${brief[@]}"
says 'write one as docs/profiles.md shows'

# What does not fit a borrowed profile neither fails nor passes. A dead counter needs no profile.
for backend in msr perf; do
	run 0 "${intel[@]}" --backend $backend --profile granite-rapids
	says 'BORROWED profile granite-rapids'
	run 0 "${amd[@]}" --backend $backend
	says 'BORROWED profile zen5'
	run 3 "${intel[@]}" --backend $backend --profile granite-rapids --fault dead-bit:26
	says 'says nothing against the machine'
	run 3 "${amd[@]}" --backend $backend --fault scale:0x43,0x08,0.5 --format json
	json 'all(.findings[]; .result != "fail") and any(.findings[]; .cause == "borrowed-profile")'
	cp "$OUT" "$SCRATCH/borrowed.json"
	run 1 "${amd[@]}" --backend $backend --fault dead-counter:1
done
run 3 explain "$SCRATCH/borrowed.json"
run 3 sweep --simulate nehalem --fault cpuid:6,0xf0 --profile nehalem --fault swap:12,14 --repeat 1

# Before Zen, perf is the only route.
"$PMUAUDIT" run --simulate zen2 --fault cpuid:0x15,2 "${brief[@]}" --format json >"$OUT"
json '.machine | .profile == "amd-before-zen" and .borrowed and .backend == "perf"'
json '.registers == null and .experiments[1].totals.llc_misses > 0'

# A file makes a new CPU a known one, with a verdict and the memory controllers.
describe() {
	echo "{\"format\": 1, \"extends\": \"$1\", \"name\": \"new\", \"description\": \"new\",
		\"cpus\": [{\"family\": \"$2\", \"models\": [\"0xf0\"]}]}" >"$SCRATCH/new.json"
}
describe granite-rapids 0x6
run 0 "${intel[@]}" --profile "$SCRATCH/new.json" --format json
json '.machine.prefetch == "off" and .machine.borrowed == null and any(.findings[]; .witness == "uncore")'
run 1 "${intel[@]}" --profile "$SCRATCH/new.json" --fault dead-bit:26

# Whatever registers and uncore it claims, only those of the core are written, even with --force.
core='^0x(c[1-8]|4c[1-8]|18[6-9a-d]|309|38[df]|390|3f1|1a[467])$'
for parent in core2 nehalem haswell-ep knights-landing skylake-sp ice-lake-sp sapphire-rapids sierra-forest; do
	describe $parent 0x6
	for command in 'run --only chase-local --repeat 1' 'stat -e l3.misses,imc.reads,llc_misses' \
		'stat -e llc_misses'; do
		read -ra words <<<"$command"
		[[ $command == stat* ]] && program=(-- chase-local) || program=()
		"$PMUAUDIT" "${words[@]}" --simulate sapphire-rapids --fault cpuid:6,0xf0 --fault frozen-uncore \
			--force --backend msr --profile "$SCRATCH/new.json" -o "$SCRATCH/record.json" "${program[@]}" \
			>"$OUT" 2>"$ERR"
		jq -r '.registers[]?.address' "$SCRATCH/record.json"
	done >"$SCRATCH/written"
	check "as $parent, it writes to the core" grep -qE "$core" "$SCRATCH/written"
	check 'and to nothing else' test -z "$(grep -vE "$core" "$SCRATCH/written")"
done
