#!/usr/bin/env bash
# Neither a sweep nor the profile that it writes lets a broken counter pass.
# shellcheck source=tests/lib.sh
. tests/lib.sh
cd "$SCRATCH" || exit

profile() { check "$1: $2" jq -e "$2" "$1"; }
audit=(run --only chase-local --format json)

dead=(--simulate nehalem --fault 'scale:0xb7,0x01,0')
run 1 sweep "${dead[@]}" --emit-profile first.json
says 'The profile leaves out read.local_dram'
profile first.json '.lost | has("read.local_dram") and has("all.any_miss")'
run 3 "${audit[@]}" "${dead[@]}" --profile first.json
json '.findings | any(.cause == "lost-role" and .role == "read.local_dram")'
run 1 sweep "${dead[@]}" --profile first.json --emit-profile second.json
check 'a second sweep keeps what was lost' jq -en '[inputs.lost] | .[0] == .[1]' first.json second.json
run 3 "${audit[@]}" "${dead[@]}" --profile second.json

# No bit disagrees here, and the second sweep no longer counts the event.
loads=(--simulate skylake-sp --fault 'scale:0xd3,0x01,0.6')
run 1 sweep "${loads[@]}" --emit-profile first.json
profile first.json '.lost | keys == ["load.local_dram"]'
run 3 sweep "${loads[@]}" --profile first.json --emit-profile second.json
run 3 "${audit[@]}" "${loads[@]}" --profile second.json

run 1 sweep --simulate westmere-ep --fault dead-bit:1 --emit-profile first.json
profile first.json '.lost | has("rfo.any_miss") and (has("read.any_miss") | not)'

# A role that moves is not lost.
run 1 sweep --simulate westmere-ep --profile nehalem --emit-profile first.json
profile first.json '(has("lost") | not) and .events["load.local_dram+remote_fwd"].umask == "0x08"'

# Granite Rapids' responses overlap, and another cluster may answer to either.
for seed in 1 10; do
	clusters=(--simulate granite-rapids --repeat 1 --seed "$seed")
	run 0 sweep "${clusters[@]}" --emit-profile "$seed.json"
	run 0 run "${clusters[@]}" --only chase-local,chase-other-node --profile 1.json
	run 1 sweep "${clusters[@]}" --fault swap:26,28 --emit-profile first.json
done
check 'both answers leave the profile as it was' cmp 1.json 10.json

# A chase that the clock refutes blames no bit, and costs the profile no role.
run 0 sweep --simulate haswell-ep --fault small-l3:0.01 --emit-profile first.json --format json
json '.findings | any(.experiment == "chase-llc" and .cause == "staging")'
json '[.bits[].shares | has("chase-llc")] | unique == [false]'
profile first.json 'has("lost") | not'

# With no L3 to speak of the clock can tell nothing, but LLC_MISSES shows that the hits were none.
"$PMUAUDIT" sweep --simulate haswell-ep --fault small-l3:0.001 --format json >"$OUT"
json '.bits[] | select(.bit == 22) | .observed | index("llc_hit_plain") == null'

for backend in msr perf; do
	for event in 0xb7,0x01 0xbb,0x01 0x2e,0x41 0xd1,0x20; do
		for factor in 0.8 1.2; do
			run 1 sweep --simulate skylake-sp --backend $backend --repeat 1 \
				--fault "scale:$event,$factor" --format json
			json '.findings | any(.cause == "miscount")'
		done
	done
done
run 1 sweep --simulate zen3 --events 'LS_DMND_FILLS*' --fault scale:0x43,0x08,0.8
