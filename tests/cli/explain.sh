#!/usr/bin/env bash
# What explain concludes from counts that it has read.
source tests/explain.sh

# Requests against retired loads.
reads 0 typed-gap.txt
json '.origin == "imported" and (.experiments | length) == 1 and .machine.profile == null'
totals '{"llc_misses": 900000, "load.local_dram": 250000, "load.remote_dram": 0}'
finds known different-populations '650,000 (72.2%)'
suggests 'pmuaudit reproduce missing-llc-misses'
run 0 explain $fixtures/typed-gap.txt
says 'This zero is expected'
says 'Depends on the CPU'
says 'Likely causes'
run 0 explain $fixtures/typed-gap.txt --profile nehalem
says 'not L2 prefetches and writebacks'
never_says 'Depends on the CPU'

reads 0 perf-aliases.txt
finds known different-populations '5.00 times'
json '.experiments[0].metrics | .llc_read_miss_ratio.value == 0.4 and .remote_share.value == 0.25'
reads 3 perf-aliases.txt --profile zen3
json '.experiments[0].totals | .["l2.misses"] == 150000000 and (has("llc_misses") | not)'
typed 3 '9000 cache-misses\n500 ls_dmnd_fills_from_sys.mem_io_local'
totals '{"l2.misses": 9000, "fill.local_dram": 500}'

reads 0 likwid-old.txt
json '.machine.profile == "nehalem"'
totals '{"load.local_dram": 200000000, "l3.misses": 4000000000}'
finds known different-populations '5.0%'

# One bit, two meanings.
reads 0 typed-forwards.csv
finds known merged-sources 'Give --profile'
suggests 'remote-cache-fwd'
reads 0 typed-forwards.csv --profile westmere-ep
totals '{"read.local_dram+remote_fwd": 1040120, "read.remote_dram": 310}'
finds known merged-sources 'cannot tell them apart'
reads 0 typed-forwards.csv --profile nehalem
totals '{"read.remote_fwd": 1040000, "read.local_dram": 120, "read.remote_dram": 310}'
json '.findings != [] and all(.findings[]; .cause != "merged-sources")'

# Missing is never zero.
reads 0 perf-fill-buffer.txt
finds known missing-term '400,000,000'
suggests 'mem_load_retired.fb_hit:u'
json '.experiments[0] | (.totals | has("read.any_miss") | not) and any(.counts[]; .status == "unsupported" and .value == null)'
reads 0 perf-sources.csv
totals '{"load.local_dram": 750000000, "load.remote_dram": 250000000}'
finds known missing-term 'load.remote_fwd, load.remote_hitm'
json '.experiments[0].sums[0].remainder == null'
reads 0 vtune-events.txt
finds known unattributed '100,000,000'
finds known erratum HSD25

# Each count is taken once.
typed 0 'cache-misses 5000\nLLC_MISSES 5001\nLLC-load-misses 1000'
totals '{"llc_misses": 5001, "read.any_miss": 1000}'
typed 3 'cache-misses:u 5000\ncache-misses:k 700\ncache-references 9000'
totals '{"llc_misses": 5700, "llc_references": 9000}'
typed 3 'MEM_LOAD_UOPS_RETIRED.L3_HIT 900\nMEM_LOAD_UOPS_L3_HIT_RETIRED.XSNP_HITM 100' --profile haswell-ep
totals '{"load.llc_hit": 1000}'
typed 3 'MEM_LOAD_UOPS_L3_HIT_RETIRED.XSNP_HITM 100'
totals '{}'
reads 0 typed-sockets.txt
totals '{"imc.reads": 8000000000}'
reads 0 perf-hybrid.txt
totals '{"llc_misses": 20000000, "read.any_miss": 5000000}'
finds skip multiplexed cpu_atom

# What cannot be true, and what only looks so.
typed 1 'mem_load_retired.l2_miss 2000\nmem_load_retired.l3_miss 7000'
finds fail impossible 'of which it is a part'
reads 3 perf-short.txt
finds skip multiplexed 'scaling noise'
json '.experiments[0].metrics == {}'
typed 0 'cache-references:u 2000\ncache-misses 7000'
finds known different-populations 'privilege levels'
typed 1 'LLC Miss Count: 1,000,000,000\nLocal DRAM Access Count: 900,000,000\nRemote DRAM Access Count: 600,000,000'
finds fail impossible
typed 1 '5,000,000 cache-misses (131.20%)'
finds fail impossible '131.20%'
typed 1 '| CAS_COUNT_RD | MBOX4C0 | 1.844674e+19 |'
finds fail impossible 'went backwards'
typed 1 'Socket 0 IMC reads 5000000\nSocket 1 IMC reads 5000000\nIMC reads 7000000'
finds fail impossible 'stated total'
typed 1 '| L2_LINES_IN_ALL | PMC0 | 9e12 |\n| Runtime (RDTSC) [s] | 2.0 |'
finds fail impossible 'at most 1000 GB/s'
reads 1 perf-wrap.txt
finds fail impossible '261,500 MiB'
json '.experiments[0].causes[0].text | contains("2^32")'

# Units and zeros.
reads 0 perf-sockets.txt
totals '{"imc.reads": 25165824}'
reads 0 perf-units.txt
finds known unit-outlier 'uncore_imc_2 counted 30,000,000'
reads 0 likwid-sockets.txt
totals '{"imc.reads": 142000000}'
finds known unit-missing 'socket 1: 2 units live, 1 at zero'
json '[.experiments[0].counts[] | select(.socket == 0) | .zero] == [null, null, "expected", "unmeasured"]'
typed 3 '| CAS_COUNT_RD | MBOX0C0 | - |\n| CAS_COUNT_RD | MBOX1C0 | - |'
finds skip unit-missing
typed 0 '| CAS_COUNT_RD | MBOX0C0 | 0 |\n| CAS_COUNT_RD | MBOX1C0 | 0 |'
finds known dead-event
typed 0 '0 cache-references\n5,000,000,000 instructions'
finds known dead-event '5,000,000,000 of instructions'
typed 0 '700 uncore_imc_0/event=0x04,umask=0x03/\n710 uncore_imc_1/event=0x04,umask=0x03/'
totals '{"imc.reads": 1410}'
reads 0 ocperf-dead.txt
finds known dead-event '170,000,000'
suggests 'pmuaudit sweep'

# The truth, where the user knows it.
reads 3 likwid-lines.txt
reads 0 likwid-lines.txt --expect 500,000,000
finds pass '' '1.0100 times'
json '.experiments[0].accesses == 500000000'
reads 1 likwid-lines.txt --expect 1e9
finds fail miscount
reads 0 likwid-zen.csv
finds known unit-missing '2 of up to 8 channels'
reads 1 likwid-zen.csv --expect 1000000000
finds fail miscount '0.10% of'
reads 0 vtune-split.txt
json '.machine.profile == "skylake-sp" and .notes == []'
reads 1 vtune-split.txt --placement local
finds fail wrong-source '40.0%'
reads 0 typed-gap.txt --placement local
finds pass '' 'fits a local placement'
reads 1 typed-gap.txt --placement remote
refuses "bad --expect '1.5'" explain --expect 1.5 $fixtures/typed-gap.txt
refuses 'local' explain --placement far $fixtures/typed-gap.txt

# Too little, and several inputs.
reads 3 perf-small.jsonl
totals '{"llc_misses": 3000, "llc_references": 30000}'
suggests 'perf stat -e'
reads 1 likwid-old.txt $fixtures/likwid-old.txt $fixtures/perf-wrap.txt
json '[.experiments[] | [.name, .profile]] == [["likwid-old.txt", "nehalem"], ["likwid-old.txt (2)", "nehalem"], ["perf-wrap.txt", null]]'
json '.machine.profile == null'

# A saved record shows the same page.
run 1 explain --format json -o "$SCRATCH/all.json" $fixtures/*
run 1 explain -o "$SCRATCH/direct" $fixtures/*
run 0 report "$SCRATCH/all.json"
check 'report renders it alike' cmp "$OUT" "$SCRATCH/direct"

# perf prints an alias as it was typed.
typed 0 '9,000 cache-misses\n5,000 LLC-load\n2,000 LLC-misses\n700 L2-write-miss\n80,000 l1d-misses'
totals '{"llc_misses": 9000, "read.l2_miss": 5000, "read.any_miss": 2000, "rfo.any_miss": 700, "l1.lines_in": 80000}'
typed 3 'LLC-misses = 2000'
totals '{"llc_misses": 2000}'

# The aliases count other things on other CPUs.
for clue in 'Architecture: ppc64le' '7,000 PM_RUN_CYC' '7,000 armv8_pmuv3_0/cpu_cycles/'; do
	typed 3 "Performance counter stats for 'a':\n$clue\n2,000 LLC-loads\n7,000 LLC-load-misses"
	json '.experiments[0] | .maker == "not-x86" and .totals == {} and .next == null'
done
typed 3 '900,100 cache-references\n40,100 cache-misses\n900,000 L1-dcache-loads\n40,000 L1-dcache-load-misses'
totals '{"load.any": 900000, "l1.lines_in": 40000}'
typed 3 '900,100 cache-references\n890,100 cache-misses\n900,000 L1-dcache-loads\n890,000 L1-dcache-load-misses'
json '.experiments[0] | .maker == null and .totals.llc_misses == 890100'
for clue in 'Model name: AMD Ryzen 5 0000X' '7,000 all_dc_accesses'; do
	typed 3 "$clue\n9,000 cache-misses"
	json '.experiments[0].totals["l2.misses"] == 9000'
	suggests 'pmuaudit run'
done

# LIKWID's own ratios.
typed 3 '| L2_TRANS_ALL_REQUESTS | PMC0 | 8000 |\n| L2_RQSTS_MISS | PMC1 | 2000 |'
json '.experiments[0].metrics.l2_misses_per_transaction.value == 0.25'
typed 3 '| L3_CACHE_REQ | CPMC0 | 8000 |\n| L3_CACHE_REQ_MISS | CPMC2 | 800 |'
json '.experiments[0].metrics.l3_request_miss_ratio.value == 0.1'

# Advice fits what the input shows.
typed 3 '9,000 cache-references\n4,000 cache-misses\n<not supported> LLC-load-misses'
finds skip not-exercised 'give ratios'
suggests 'pmuaudit run'
typed 3 '<not supported> cache-references\n<not supported> cache-misses'
suggests 'pmuaudit doctor'
typed 3 '9,000 cycles\n4,000 instructions'
finds skip not-exercised 'none of these'
typed 0 '90,000 cache-misses:k\n4,000 LLC-load-misses'
json '.experiments[0].causes[0].text | contains("privilege levels")'
typed 1 '| INSTR_RETIRED_ANY | FIXC0 | 1.844674e+19 |\n| CPU_CLK_UNHALTED_REF | FIXC2 | 1.844674e+19 |'
json '.experiments[0] | (.causes | length) == 1 and .next == "pmuaudit run"'
