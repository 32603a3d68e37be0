#!/usr/bin/env bash
# The audit, from its command line.
# shellcheck source=tests/lib.sh
. tests/lib.sh

finding() { json "any(.findings[]; .result == \"$1\" and .cause == \"$2\")"; }
no_failure() { json '.verdict != "fail" and (any(.findings[]; .result == "fail") | not)'; }
entry() { json ".experiments[] | select(.name == \"$1\") | $2"; }
fits_80_columns() { check 'fits 80 columns' test "$(wc -L <"$OUT")" -le 80; }

for machine in nehalem skylake-sp haswell-ep sapphire-rapids knights-landing zen3 westmere-ep; do
	run 0 run --simulate "$machine" --format json
	json ".format == 1 and .origin == \"simulated\" and .machine.profile == \"$machine\""
	json '.verdict == "pass" and all(.experiments[]; .status == "skipped" or .accesses >= 65536)'
	json '[.roles[] | select(.status == "pass")] | length >= 7'
	entry chase-local '.totals.llc_misses == .accesses and .ledger.source_remainder == 0'
	entry chase-l1 '.totals.llc_misses == 0'
done

# The X5650: one bit for local DRAM and remote forwards.
entry chase-local '.totals["read.local_dram+remote_fwd"] == .accesses'
entry chase-local '.totals | .["read.remote_dram"] == 0 and (has("read.local_dram") | not)'
entry chase-local '.ledger.by_request == {read: .accesses, rfo: 0, code: 0}'
entry chase-local '.metrics | .l1_miss_ratio.value == 1 and .l3_miss_ratio.expected == 1'
entry chase-l2 '.metrics | .l1_miss_ratio.value == 1 and .l2_miss_ratio.value == 0'
entry chase-remote-dirty '.totals["read.remote_hitm"] == .accesses'
entry counter-slots '[.counts[] | select(.role == "llc_misses") | .counter] == [0, 1, 2, 3]'
entry counter-slots '[.counts[].offcore_register | values] | unique == [0, 1]'
json 'any(.findings[]; .experiment == "chase-local" and .result == "known" and .cause == "merged-sources")'

run 0 run --simulate westmere-ep
check 'the origin comes first' grep -q '^SIMULATED' <(head -n 1 "$OUT")
check 'about one screen' test "$(wc -l <"$OUT")" -le 45
check 'no colour or progress in a file' lacks "$OUT" $'\033'
check 'nothing on standard error' test ! -s "$ERR"
fits_80_columns
run 0 run --simulate sapphire-rapids --only 'chase-local,CHASE-OTHER*' -v
says 'read.snc_dram = DEMAND_DATA_RD.SNC_DRAM'
says 0x708000001
fits_80_columns

run 1 run --simulate westmere-ep --profile nehalem
says '[wrong-source]: local DRAM reads are being counted as REMOTE_CACHE_FWD'
fits_80_columns
run 0 run --simulate nehalem --profile architectural --format json
json '[.roles[] | select(.status == "pass") | .role] ==
	["llc_misses", "retired_instructions", "branch.all"]'

faulty() {
	local status=$1 machine=$2 fault=$3
	shift 3
	run "$status" run --simulate "$machine" --fault "$fault" --format json "$@"
}
faulty 1 nehalem scale:0x2e,0x41,1.2 --only chase-local
finding fail miscount
faulty 1 nehalem scale:0x2e,0x41,0.95 --only chase-local
faulty 0 nehalem scale:0x2e,0x41,0.95 --only chase-local --tolerance 6%
faulty 1 nehalem scale:0x2e,0x41,0.9 --only chase-l1,chase-local --repeat 1
json '[.experiments[].repeats] == [1, 3]' # one window may acquit, but not convict
faulty 1 nehalem dead-bit:14 --only chase-local
finding fail dead-event
faulty 1 westmere-ep swap:12,13 --only chase-local,chase-remote
json '[.findings[] | select(.result == "fail") | .cause] | unique == ["wrong-source"]'
faulty 1 westmere-ep scale:0xbb,0x01,0.5 --only counter-slots
json 'all(.findings[] | select(.result == "fail"); .text | contains("through OFFCORE_RSP_1"))'
# A count of prefetches that is itself wrong excuses nothing.
for swap in 1,4 7,12; do
	faulty 1 nehalem "swap:$swap" --only 'stream-store*'
	finding fail wrong-source
done
faulty 1 sapphire-rapids swap:0,1 --only stream-store
finding fail wrong-source
faulty 1 knights-landing scale:0x04,0x01,1.2 --only chase-l2
finding fail miscount
faulty 1 nehalem dead-counter:2 --only chase-local
finding fail dead-counter
for fault in misplace:0.05=placement steal=counters-taken drop-write:0x1a6=write-ignored \
	drop-write:0x1a4=write-ignored; do
	faulty 3 westmere-ep "${fault%=*}" --only 'chase-l*'
	finding skip "${fault#*=}"
	no_failure
done
faulty 0 skylake-sp noise:0.01 --only 'chase-l*'
# Each count has one quiet repeat, while the medians give an L1 miss ratio of 0.07.
faulty 0 knights-landing noise:0.234 --only chase-l1 --seed 2689 --backend perf
entry chase-l1 '.metrics.l1_miss_ratio | .value > 0.06 and .expected == 0'

run 0 run --simulate skylake-sp --prefetch on --only chase-local,stream-load --format json
entry stream-load '.totals["prefetch.any_miss"] > .accesses / 2'
finding known prefetch
run 0 run --simulate haswell-ep --backend perf --only 'chase-*' --format json
json '.machine.backend == "perf" and .machine.prefetch == "not controlled"'
run 1 run --simulate haswell-ep --backend perf --only chase-remote --fault dead-bit:28

run 0 run --simulate nehalem --only chase-l2 -e r412e,mem_load_retired.l2_hit --repeat 5 --format json
entry chase-l2 '[.counts[] | select(.role == null and .scope == "cpu") | .value] == [0, .accesses]'
entry chase-l2 '.totals["load.l2_hit"] == .accesses and .repeats == 5'
run 3 run --simulate nehalem --only chase-remote
says 'there is no second package'
run 0 run --simulate nehalem --list --format json
json '.experiments | map(select(.name | startswith("basic-") | not)) |
	length == 25 and (map(select(.skipped == null)) | length) == 13'

run 3 run --backend none --only chase-l1,chase-local --format json
json '.origin == "measured" and .verdict == "untested" and .machine.backend == "none"'
json 'all(.experiments[]; .totals == {} and .ns_per_access > 0)'
# A hundredfold gap, of which the busiest machine leaves this much.
json '.experiments[1].ns_per_access > 3 * .experiments[0].ns_per_access'
if "$PMUAUDIT" doctor >/dev/null; then
	skip 'this machine can count, so its refusal cannot be seen'
else
	run 3 run --format json
	json '.origin == "measured" and .experiments == [] and .verdict == "untested"'
	complains '; '
fi

sim=(run --simulate nehalem)
refuses "unknown option '--fast'" run --fast
refuses "no experiment matches 'chase-far'" "${sim[@]}" --only chase-l1,chase-far
refuses "no experiment matches ''" "${sim[@]}" --only ''
refuses "unknown profile 'pentium'" "${sim[@]}" --profile pentium
refuses 'same vendor' "${sim[@]}" --profile zen3
refuses 999 "${sim[@]}" --cpu 999
refuses 'westmere-ep' run --simulate z80
refuses 'swap' "${sim[@]}" --fault swap:12
refuses 'add --simulate' run --fault steal
refuses "bad --repeat '0'" "${sim[@]}" --repeat 0
refuses "bad --tolerance '3'" "${sim[@]}" --tolerance 3
refuses "bad --prefetch 'maybe'" "${sim[@]}" --prefetch maybe
refuses "bad --backend 'sim'" run --backend sim
refuses LLC_MISSES "${sim[@]}" -e LLC_MISES
refuses /no/such "${sim[@]}" --output /no/such/file
