#!/usr/bin/env bash
# `events` with no download: the profiles and libpfm4.
# shellcheck disable=SC2016 # the variables in single quotes are jq's
# shellcheck source=tests/lib.sh
source tests/lib.sh

events() { run 0 events --format json --profile "$@"; }

every() { json "$1 | all($2)"; }

run 0 events --list-profiles --format json
json '[.profiles[].name] | contains(["architectural", "core2", "westmere-ep", "granite-rapids", "zen5"])'
for profile in $(jq -r '.profiles[].name' "$OUT"); do
	events "$profile"
	every .events '(["name", "event", "umask", "offcore", "role", "source"] - keys == []) and
		([.event, .umask, .offcore | values | select(test("^0x[0-9a-f]+$") | not)] == [])'
	json '.events[0] | .role == "llc_misses" and .source == "profile" and .offcore == null'
	events "$profile" --metrics
	json '[.metrics[] | (.formula == null) != (.unavailable == null)] == [true, true, true]'
done

# Searching: names, roles and descriptions; every word; globs; either offcore prefix.
events haswell-ep remote hitm --core
json '[.events[].role] | contains(["load.remote_hitm", "read.remote_hitm"]) and (index("read.remote_dram") | not)'
events haswell-ep 'ocr.demand_rfo.*_dram'
json '[.events[].role] == ["rfo.local_dram", "rfo.remote_dram"]'
events haswell-ep read
json '.events | length > 20'
events zen4 I/O
json '.events | length > 0'
events haswell-ep mispredicted
json 'any(.events[]; .name | test("MISP"))'
events haswell-ep --roles
every .events '.source == "profile" and .role'
json 'any(.events[]; .role == "imc.reads")'
events haswell-ep --uncore
every .events '.kind == "uncore"'
json 'any(.events[]; .source == "libpfm4" and .unit == "uncore_qpi")'
run 0 events --profile nehalem -v local_dram
says 'retired loads served from local DRAM'

# An exact name, in any spelling.
run 0 events --profile skylake-sp longest_lat_cache.miss
says 'role llc_misses'
says 'erratum SKL057'
run 0 events --profile westmere-ep LLC_MISSES
says 'includes this core'
says 'excludes writebacks'
says 'perf stat -e cpu/event=0x2e,umask=0x41/u'
says 'wrmsr -p 0 0x186 0x41412e'
events nehalem 'cpu/event=0xb7,umask=0x01,offcore_rsp=0x1001/'
json '.events[0] | .role == "read.remote_fwd" and .counters == [2] and
	.wrmsr == ["wrmsr -p 0 0x1a6 0x1001", "wrmsr -p 0 0xc3 0x0", "wrmsr -p 0 0x188 0x4101b7", "rdmsr -p 0 -u 0xc3"]'
events knights-landing OFFCORE_RESPONSE_1:STREAMING_STORES
json '.events[0] | .perf == "cpu/event=0xb7,umask=0x02,offcore_rsp=0x14800/u" and .wrmsr[0] == "wrmsr -p 0 0x1a7 0x14800"'
events zen3 fill.local_dram
json '.events[0].wrmsr[1] == "wrmsr -p 0 0xc0010200 0x410843"'
events haswell-ep load.llc_hit
json '.events | length == 4'
events skylake-sp UNC_CHA_TOR_INSERTS.IA_MISS_DRD
json '.events[0] | .perf == "uncore_cha/event=0x35,umask=0x21,config1=0x4043300000000/" and .wrmsr == null'
run 0 events --profile haswell-ep LLC-load-misses
says 0x3fb8400001

events skylake-sp --conflicts --roles
json '.events[] | select(.role == "read.any_miss") | .conflicts[0] | .source == "libpfm4" and .offcore == "0x3f84000001"'
every .events '.role != "llc_misses"'
run 0 events --profile ivy-bridge-ep --conflicts
says 'profile d3/03 libpfm4 d3/01 another unit mask'
run 0 events --profile sandy-bridge-ep --metrics
says 'l1_miss_ratio = 1 - load.l1_hit / load.any'
says 'l3_miss_ratio cannot be computed'

# A mask bit's name finds it, also a neighbouring generation's; so does a part of an event's.
events westmere-ep REMOTE_CACHE_FWD
json '[.bits[] | .bit, .name] == [12, "LOCAL_DRAM_AND_REMOTE_CACHE_HIT"]'
json 'any(.events[]; .role == "read.local_dram+remote_fwd")'
json 'any(.notes[]; test("On westmere-ep that bit is .* local DRAM"))'
events nehalem LOCAL_DRAM_AND_REMOTE_CACHE_HIT
json '[.bits[] | .bit, .name] == [12, "REMOTE_CACHE_FWD"]'
events sandy-bridge L3_MISS
json 'any(.events[]; .name == "MEM_LOAD_UOPS_MISC_RETIRED.LLC_MISS")'
events zen3 DATA_CACHE_REFILLS
json 'any(.events[]; .role == "fill.local_dram")'
events core2 L2_RQSTS.SELF.ANY.I_STATE
json '.events[0] | .umask == "0x71" and (.description | test("SELF: .+; ANY: .+; I_STATE: .+"))'
run 0 decode --profile westmere-ep,nehalem read.local_dram+remote_fwd
says 'OFFCORE_RSP 0x5001'

# A CPU's own name, and other tools' names for its generation.
while read -r profile cpu; do
	events "$cpu" --metrics
	json ".profile == \"$profile\""
done <<'EOF'
westmere-ep X5650
westmere i5-661
nehalem i7 920
nehalem-ex E7520
core2 E8400
ivy-bridge ivybridge
haswell-ep Xeon E5-2680 v3
skylake-sp SKX
ice-lake-sp icelakex
zen3 EPYC 7763
zen4 znver4
EOF

# The role that `explain` gives a name on a CPU; "-" for none.
explains() {
	printf ' Performance counter stats for x:\n\n 1000000 %s\n 9000000 cycles\n' "$2" >"$SCRATCH/counts"
	"$PMUAUDIT" explain --profile "$1" --format json "$SCRATCH/counts" >"$OUT" 2>"$ERR"
	json ".experiments[0].counts[0] | .event == \"$2\" and (.role // \"-\") == \"$3\""
}

# Every command takes the same names.
while read -r machine name encoding role; do
	events "$machine" "$name"
	json "[.events[] | .offcore // .event + \"/\" + .umask] == [\"$encoding\"]"
	explains "$machine" "$name" "$role"
	run 0 run --simulate "$machine" --only chase-local --repeat 1 --format json -e "$name"
	json "any(.experiments[0].counts[]; .event == \"$name\")"
	run 0 stat --simulate "$machine" --format json -o "$SCRATCH/stat.json" -e "$name" chase-l1
	check "stat counts $name" jq -e '.experiments[0].counts | length == 1' "$SCRATCH/stat.json"
	rm -f "$SCRATCH/stat.json"
done <<'EOF'
haswell-ep MEM_LOAD_UOPS_RETIRED.L3_MISS_PS 0xd1/0x20 load.any_miss
haswell-ep OFFCORE_RESPONSE_0_LOCAL_DRAM 0x600408fff all_requests.local_dram
haswell-ep REMOTE_CACHE_FWD 0x83fc00001 read.remote_fwd
haswell-ep PAPI_L3_TCM 0x2e/0x41 llc_misses
haswell-ep PAPI_TOT_INS 0xc0/0x0 -
zen3 DATA_CACHE_REFILLS_LOCAL_DRAM 0x43/0x8 fill.local_dram
zen3 ls_hw_pf_dc_fills.mem_io_remote 0x5a/0x40 prefetch.remote_dram
EOF

while read -r profile name encoding role; do
	events "$profile" "$name"
	json "[.events[] | .event + \"/\" + .umask] == [\"$encoding\"]"
	explains "$profile" "$name" "$role"
done <<'EOF'
sandy-bridge MEM_LOAD_UOPS_MISC_RETIRED.LLC_MISS_PS 0xd4/0x2 load.any_miss
zen2 ls_refills_from_sys.ls_mabresp_rmt_dram 0x43/0x40 fill.remote_dram
zen2 l2_cache_hits_from_dc_misses 0x64/0x70 l2_data.l2_hit
zen3 l2_cache_hits_from_dc_misses 0x64/0xf0 l2_data.l2_hit
zen3 ls_dmnd_fills_from_sys.ext_cache_local 0x43/0x4 fill.near_cache
zen4 ls_dmnd_fills_from_sys.dram_io_far 0x43/0x40 fill.remote_dram
zen4 l2_pf_miss_l2_l3.l1_stride 0x72/0x40 -
zen4 cache-misses 0x64/0x9 l2.misses
zen4 PAPI_L2_DCM 0x64/0x8 l2_data.l2_miss
zen5 ls_any_fills_from_sys.dram_io_all 0x44/0x48 any_fill.local_dram+remote_dram
zen5 L2_PF_HIT_IN_L2_L1_DC_HWPF 0x70/0xe0 -
EOF

# perf's aliases and PAPI's presets change their meaning with the CPU.
while read -r profile name role; do
	explains "$profile" "$name" "$role"
done <<'EOF'
haswell-ep cache-misses llc_misses
haswell-ep node-loads read.local_dram
ivy-bridge-ep node-loads read.local_dram+remote_dram
nehalem node-load-misses read.remote_dram
westmere node-load-misses read.local_dram
ivy-bridge-ep LLC-prefetches prefetch.l2_miss
haswell-ep LLC-prefetches -
zen3 LLC-load-misses -
zen3 node-loads -
zen3 PAPI_L3_TCM -
zen3 PAPI_LD_INS -
zen3 PAPI_TLB_DM page_walks
zen2 ls_any_fills_from_sys.all -
haswell-ep ls_dmnd_fills_from_sys.dram_io_far -
EOF
run 0 events --profile ivy-bridge-ep node-loads
says 0x1fffc00081
says 'explain reads it as read.local_dram+remote_dram'
run 0 events --profile zen4 LLC-load-misses
says 'has no event on AMD'
never_says 'read.any_miss'

# libpfm4's own settings must not change the answer.
LIBPFM_FORCE_PMU=nhm LIBPFM_DISABLED_PMUS=wsm events westmere OFFCORE_RESPONSE_0:DMND_DATA_RD:LOCAL_DRAM
json '.events[0].offcore == "0x2001"'

refuses 'did you mean LLC_MISSES' events --profile nehalem LLC_MISES
refuses 'no event of nehalem matches' events --profile nehalem dram mcdram
refuses "unknown profile 'pentium'" events --profile pentium
refuses 'take no pattern' events --profile nehalem --metrics dram
refuses 'longer than 127' events --profile nehalem "$(printf 'x%.0s' {1..200})"
refuses 'choose from text, json' events --profile nehalem --format html

# The audit takes the same spellings, and shows what such an event really counts.
run 0 run --simulate westmere-ep --only chase-local --repeat 1 --format json \
	-e 'cpu/event=0xb7,umask=0x01,offcore_rsp=0x1001/,OFFCORE_RESPONSE_0:DMND_DATA_RD:OTHER_LLC_MISS'
json '.experiments[0] | .accesses as $n | [.counts[] | select(.event | test("0x1001|OTHER_LLC")) | .value / $n | round] == [1, 0]'

# Each simulated machine bears out every miss ratio that its profile has, and a wrong one fails.
chases=(--only 'chase-l1,chase-l2,chase-llc,chase-local' --repeat 1 --format json)
for machine in nehalem haswell-ep skylake-sp knights-landing zen3; do
	run 0 run --simulate "$machine" "${chases[@]}"
	json '[.experiments[].metrics // {} | .[] | select(has("expected")) | .value - .expected | fabs] |
		length >= 5 and max < 0.03'
done
cat >"$SCRATCH/wrong.json" <<'EOF'
{"format": 1, "extends": "nehalem", "name": "wrong", "description": "hits taken for misses",
 "metrics": {"l3_miss_ratio": {"misses": ["load.llc_hit"], "accesses": ["load.llc_hit", "load.any_miss"]}}}
EOF
for noise in 0.001 0.02; do
	run 1 run --simulate nehalem --profile "$SCRATCH/wrong.json" --fault "noise:$noise" \
		--only 'chase-llc,chase-local' --format json
	json 'any(.findings[]; .result == "fail" and (.text | test("l3_miss_ratio")))'
done
