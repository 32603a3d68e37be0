#!/usr/bin/env bash
# The basic experiments, perf's generic events, and events that the simulator does not model.
source tests/lib.sh

basics() { run "$1" run --simulate "$2" --only "${ONLY:-basic-*}" --format json "${@:3}"; }
failed_roles() { json "[.roles[] | select(.status == \"fail\") | .role] == $1"; }
per_access() { # EXPERIMENT EVENT LEAST MOST
	json ".experiments[] | select(.name == \"$1\") | .accesses as \$n |
		first(.counts[] | select(.event == \"$2\")) | .value / \$n | . >= $3 and . <= $4"
}

# No set is large enough to overflow a TLB of huge pages.
for machine in westmere-ep broadwell-ep skylake-sp sapphire-rapids knights-landing zen5; do
	basics 0 "$machine" --seed 127
	json '.roles | length >= 7 and all(.status == "pass" or (.role | test("page_walks.(2m|4k)|^page_walks$")))'
done
for machine in nehalem haswell-ep granite-rapids zen2; do
	basics 0 "$machine" --backend perf
done
run 0 run --simulate haswell-ep --only 'basic-fma-*,basic-branch-random'
says 'this CPU has no AVX-512'
says 'branch.mispredicted basic-branch-random 0.45-0.60 0.50'

for backend in msr perf; do
	while read -r machine fault experiments roles; do
		ONLY=$experiments basics 1 "$machine" --backend "$backend" --fault "scale:$fault"
		failed_roles "$roles"
	done <<-'END'
		skylake-sp 0x08,0x0e,0 basic-walks ["page_walks"]
		skylake-sp 0x08,0x0e,3 basic-walks ["page_walks"]
		zen3 0x45,0xf0,0 basic-walks ["page_walks"]
		zen3 0x45,0xf0,3 basic-walks ["page_walks"]
		skylake-sp 0xc0,0x00,3 basic-integer ["retired_instructions"]
		zen3 0xc0,0x00,1.05 basic-integer ["retired_instructions"]
		skylake-sp 0xc5,0x00,2 basic-branch-random ["branch.mispredicted"]
		skylake-sp 0xc7,0x10,0.5 basic-fma-256-* ["fp.256_double"]
		zen5 0x03,0x08,0.5 basic-fma-512-* ["flops.fma"]
		skylake-sp 0x51,0x01,3 basic-store ["l1.lines_in"]
		haswell-ep 0xf0,0x40,0 basic-llc,basic-writebacks ["l2.writebacks"]
		skylake-sp 0x32,0x01,2 basic-prefetch-* ["sw_prefetch.nta"]
		zen3 0x29,0x01,1.1 basic-load ["dispatched.loads"]
	END
	# Stray loads are instructions too, but they excuse no more than LLC_MISSES saw of them.
	"$PMUAUDIT" run --simulate skylake-sp --backend "$backend" --only 'basic-*' --fault noise:0.3 >"$OUT" 2>"$ERR"
	check "noise fails nothing through $backend" test $? -ne 1
	ONLY=basic-integer basics 1 skylake-sp --backend "$backend" --fault noise:0.3 --fault scale:0xc0,0x00,1.2
done

# So small an inclusive L3 takes dirty lines out of the L2 before that writes them back.
ONLY=basic-llc,basic-writebacks basics 0 nehalem --fault small-l3:0.016
run 1 run --simulate zen2 --seed 135 --backend perf --fault misplace:0.4 --fault dead-counter:3 --format json
json '[.findings[] | select(.result == "fail") | .cause] | unique == ["dead-counter"]'

# Firmware's prefetcher, or an erratum, hides the kernel's own misses, which leaves LLC_MISSES the strays.
for seed in 41 82 123; do
	"$PMUAUDIT" run --simulate skylake-sp --seed $seed --only basic-writebacks --fault noise:0.4 >"$OUT" 2>"$ERR"
	check "noise fails nothing with seed $seed" test $? -ne 1
done
ONLY=basic-fills basics 1 skylake-sp --fault scale:0xf1,0x1f,1.1

# CPUID disowns Nehalem's architectural event for mispredictions, so it is held to nothing.
for backend in msr perf; do
	ONLY=basic-branch-random basics 0 nehalem --backend $backend --profile architectural --fault scale:0xc5,0x00,0
	json '[.experiments[0].counts[] | select(.status == "unsupported") | .role] == ["branch.mispredicted"]'
done

# Another generation's numbers count something else.
ONLY='basic-branch-*' basics 1 sapphire-rapids --profile skylake-sp
failed_roles '["branch.conditional"]'

run 1 run --simulate skylake-sp --fault scale:0x08,0x0e,0 --fault scale:0xc0,0x00,3
says 'DTLB_LOAD_MISSES.WALK_COMPLETED does not count page walks'
says 'INST_RETIRED.ANY_P counts too many instructions'
never_says 'basic-fma'

# The driver's table of generic events, and the one for the registers, were written apart.
generic=$(echo {L1-dcache,dTLB,LLC,node}-{loads,load-misses} cache-misses branches branch-misses)
for machine in nehalem westmere-ep haswell-ep broadwell-ep skylake-sp sapphire-rapids; do
	for backend in msr perf; do
		ONLY=chase-local,basic-branch-random basics 0 "$machine" --backend "$backend" --prefetch on -e "${generic// /,}"
		jq '[.experiments[].counts[] | select(.role == null and (.event | test("^[a-zA-Z1-]+$"))) |
			[.event, .status, (.value / 6554 | round)]] | sort' "$OUT" >"$SCRATCH/$backend"
	done
	check "$machine counts generic events alike through both" cmp "$SCRATCH/msr" "$SCRATCH/perf"
	per_access basic-branch-random branch-misses 0.45 0.55
	per_access chase-local LLC-load-misses 0.95 2.1
done
ONLY=basic-load,basic-walks basics 0 zen3 --backend perf -e dTLB-loads
per_access basic-load dTLB-loads 0 0.01
per_access basic-walks dTLB-loads 0.95 1

# r01a1 is micro-ops on port 0.
run 0 run --simulate skylake-sp --only basic-load -e r01a1,instructions:c=2
check 'two events are not modelled' test "$(grep -c 'not modelled' "$OUT")" -eq 2
run 0 stat --simulate skylake-sp -e LLC-load-misses,r01a1 --format json -o - -- chase-local
json '.experiments[0].counts | map([.status, .value]) == [["counted", 65536], ["not-modelled", null]]'
run 0 stat --simulate skylake-sp -e LLC-load-misses,r01a1 -- chase-local
complains 'not modelled'
