#!/usr/bin/env bash
# The sweep, and the profiles that it writes.
# shellcheck source=tests/lib.sh
. tests/lib.sh

bit() { json ".bits[] | select(.bit == $1) | $2"; }
disagreeing() { json "[.bits[] | select(.agrees == false) | .bit] == $1"; }
observed=$SCRATCH/observed.json
profile() { check "profile: $1" jq -e "$1" "$observed"; }

for machine in nehalem westmere-ep haswell-ep skylake-sp sapphire-rapids knights-landing; do
	run 0 sweep --simulate "$machine" --fault noise:0.01 --format json --emit-profile "$observed"
	bit 0 '.observed == ["read"] and .agrees'
	bit 2 '.observed == [] and .agrees == null and .status == "not-exercised"'
	run 0 run --simulate "$machine" --profile "$observed" --only 'chase-*' --repeat 1
done
run 0 sweep --simulate skylake-sp --backend perf --format json
bit 26 '.observed == ["local_dram"] and .offcore == "0x3f84000001"'
bit 36 '(.observed | index("remote_hitm")) and .offcore == "0x107ffe0001"'
bit 4 '.agrees == null'
run 3 sweep --simulate haswell-ep --profile ivy-bridge-ep --backend none --repeat 1 --format json
json '[.bits[] | select(.event == "bits 23-30") | .bit] == [range(23; 31)]'

run 1 sweep --simulate westmere-ep --profile nehalem --format json --emit-profile "$observed"
bit 12 '.observed == ["local_dram", "remote_fwd"] and .documented == ["remote_fwd"]'
disagreeing '[12, 14]'
profile '.responses | .["local_dram+remote_fwd"].mask == "0x1000" and (has("local_dram") | not)'
profile '.cpus[0].models == ["0x2c"] and (.description | contains("SIMULATED"))'
run 0 run --simulate westmere-ep --profile "$observed"
run 0 sweep --simulate westmere-ep --profile "$observed"
run 1 sweep --simulate westmere-ep --profile nehalem
says 'bit 12, documented as REMOTE_CACHE_FWD, counts local DRAM'
check 'fits 80 columns' test "$(wc -L <"$OUT")" -le 80

# Bits 8 to 15 of the X5650, by hardware documentation. No experiment reaches the last two.
meanings=('["llc_hit_plain"]' '["llc_hit_clean"]' '["llc_hit_hitm"]' '["remote_hitm"]'
	'["local_dram","remote_fwd"]' '["remote_dram"]' '[]' '[]')
for a in {8..15}; do
	for ((b = a + 1; b <= 15; b++)); do
		swapped=("${meanings[@]}")
		swapped[a - 8]=${meanings[b - 8]} swapped[b - 8]=${meanings[a - 8]}
		faulty=(--simulate westmere-ep --fault "swap:$a,$b" --repeat 1)
		run $((a < 14)) sweep "${faulty[@]}" --format json --emit-profile "$observed"
		json "[.bits[] | select(.bit >= 8) | .observed] == [$(IFS=, && echo "${swapped[*]}")]"
		profile '.responses | keys == ["any_miss", "llc_hit", "local_dram+remote_fwd", "remote_dram", "remote_hitm"]'
		run 0 run "${faulty[@]}" --profile "$observed"
	done
done

# Requests, suppliers and snoops can be exchanged too.
for case in westmere-ep:0,1 westmere-ep:0,4 skylake-sp:26,28 skylake-sp:35,36 haswell-ep:19,22; do
	faulty=(--simulate "${case%:*}" --fault "swap:${case#*:}" --repeat 1)
	run 1 sweep "${faulty[@]}" --format json --emit-profile "$observed"
	disagreeing "[${case#*:}]"
	run 0 run "${faulty[@]}" --profile "$observed"
done

# A dead bit is blamed, and no other.
for dead in 0 1 12 13; do
	run 1 sweep --simulate westmere-ep --fault "dead-bit:$dead" --repeat 1 --format json
	disagreeing "[$dead]"
done
for dead in 28 32; do
	run 1 sweep --simulate skylake-sp --fault "dead-bit:$dead" --repeat 1 --format json
	says 'no pair of a supplier and a snoop bit counts lines from remote DRAM'
	disagreeing '[]'
done

rm "$observed"
run 3 sweep --simulate westmere-ep --fault noise:1 --format json --emit-profile "$observed"
disagreeing '[]'
complains 'no profile was written'
check 'there is no file' test ! -e "$observed"

run 0 sweep --simulate skylake-sp --events 'MEM_LOAD*HIT*' --events LLC_MISSES --format json
event() { json ".events[] | select(.name | test(\"$1\")) | $2"; }
event 'RETIRED.L1_HIT' '.observed == ["l1_hit"] and .agrees and (.aliases | length > 0)'
event 'XSNP_HITM' '.observed == ["llc_hit_hitm"] and .agrees == null'
event '^LLC_MISSES$' '.fits == "LLC misses" and .observed[-2:] == ["read", "rfo"] and .agrees'
run 1 sweep --simulate westmere-ep --profile nehalem --events 'MEM_UNCORE_RETIRED.*'
says 'REMOTE_CACHE_LOCAL_HOME_HIT counts local DRAM'
says 'MEM_UNCORE_RETIRED.LOCAL_DRAM [not modelled]'
run 0 sweep --simulate zen3 --events 'LS_DMND_FILLS*'
check 'fits 80 columns' test "$(wc -L <"$OUT")" -le 80
run 3 sweep --simulate nehalem --events UNHALTED_CORE_CYCLES --format json
json '.events[0] | .status == "not-per-line" and .observed == []'

run 3 sweep --simulate zen3
complains 'classify events with --events'
run 3 sweep --backend none --repeat 1
says 'chase-local'
refuses /no/such sweep --simulate nehalem --emit-profile /no/such/file
refuses NOTHING_LIKE_IT sweep --simulate nehalem --events NOTHING_LIKE_IT
