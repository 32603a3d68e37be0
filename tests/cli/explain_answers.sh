#!/usr/bin/env bash
# The answer that leads a report, and each rule against false alarms beside the fault it might hide.
source tests/explain.sh

answers() { json ".experiments[0].answer | contains(\"$1\")"; }
never_finds() { json ".findings != [] and all(.findings[]; .cause != \"$1\")"; }
ranks() { json ".experiments[0].causes[$1].text | contains(\"$2\")"; }
# perf_stat EXIT SECONDS 'LINES' [OPTION...]
perf_stat() { typed "$1" "Performance counter stats for 'a':\n$3\n$2 seconds time elapsed" "${@:4}"; }

run 1 explain --format json $fixtures/*
json '(.experiments | length) > 25 and all(.experiments[]; .answer | split(". ") | length | . >= 1 and . <= 3)'

# perf stat -d, also of a short run; its percentages are checked.
detailed='200,000,000 L1-dcache-loads (66.00%)
20,000,000 L1-dcache-load-misses # 10.00% of all L1-dcache accesses (66.00%)
4,000,000 LLC-loads (66.00%)
1,000,000 LLC-load-misses # 25.00% of all LL-cache accesses (66.00%)'
perf_stat 3 0.15 "$detailed"
answers '10.0% of the 200,000,000 loads missed L1'
answers '25.0% of the reads that reached the last-level cache missed it; 0.5% of the loads'
answers 'prefetcher'
never_finds wrong-percentage
run 3 explain "$SCRATCH/typed"
check 'the answer comes first' grep -q '^10.0% of' <(sed -n 4p "$OUT")
perf_stat 0 0.15 "${detailed/25.00/50.00}"
finds known wrong-percentage 'prints 50.00% beside LLC-load-misses, but its counts give 25.00%'
answers 'perf prints 50.00%'
typed 0 'CPU0 900 cache-references\nCPU1 100 cache-references
CPU0 90 cache-misses # 10.0 % of all cache refs\nCPU1 90 cache-misses # 9.0 % of all cache refs'
finds known wrong-percentage 'give 90.00%'
perf_stat 3 1 '900 cache-references:u\n300 cache-references:k\n90 cache-misses:u # 10.0 % of all cache refs
90 cache-misses:k # 30.0 % of all cache refs'

# Non-temporal stores fetch nothing, which two counts must agree on.
quiet='30,000 cache-misses\n2,000 LLC-load-misses\n300,000 L1-dcache-load-misses'
typed 0 "$quiet" --expect 1e8
finds known streaming-stores '0.3% of them'
never_finds prefetch
suggests imc.writes
typed 0 "$quiet\n101,000,000 unc_m_cas_count.wr\n50,000 unc_m_cas_count.rd" --expect 1e8
finds known streaming-stores
finds pass '' 'the true 100,000,000'
for fault in '30,000 cache-misses' '30,000 cache-misses\n100,000,000 cache-references' \
	"$quiet\n500,000 unc_m_cas_count.wr" "$quiet\n500,000 L1-dcache-stores"; do
	typed 1 "$fault" --expect 1e8
	finds fail miscount cache-misses
done
typed 1 '0 cache-misses\n0 L1-dcache-load-misses' --expect 1e8
finds fail dead-event

# A remainder within the error of scaling is no evidence; a larger one is, with scaling as a cause.
sources() { printf '%s mem_load_retired.%s (10.00%%)\n' 1000000 l2_miss 500000 l3_hit "$1" l3_miss; }
perf_stat 3 5 "$(sources 350000)"
finds skip multiplexed 'The remainder, 150,000, is within the error'
never_finds unattributed
perf_stat 0 5 "$(sources 200000)"
finds known unattributed 300,000
ranks 0 'shared the counters'
perf_stat 0 500 "$(sources 350000)"
finds known unattributed 150,000
json 'any(.experiments[0].causes[]; .text | contains("shared the counters"))'
perf_stat 0 5 "$(sources 350000 | sed 's/ (.*//')"
json '.experiments[0].causes | . != [] and all(.text | contains("shared the counters") | not)'

# One kind of core shows what the other should have counted.
hybrid() {
	perf_stat 0 2 "40,000,000 cpu_atom/cache-misses/ ($3%)\n30,000,000 cpu_core/cache-misses/ (90.00%)
$1 cpu_atom/LLC-load-misses/ ($3%)\n$2 cpu_core/LLC-load-misses/ (90.00%)"
}
hybrid 12 3,000,000 60.00
finds known dead-event 'cpu_atom/LLC-load-misses/ stayed 12'
answers 'a dead event'
hybrid 3,000,000 0 60.00
finds known dead-event 'cpu_core/LLC-load-misses/ stayed 0'
for healthy in '200,000 3,000,000 60.00' '12 9 60.00' '12 3,000,000 0.50'; do
	read -ra counts <<<"$healthy"
	hybrid "${counts[@]}"
	never_finds dead-event
done

# Both readings, until something shows the CPU.
nodes='4,000,000 node-loads\n3,000,000 node-load-misses'
typed 0 "$nodes"
finds skip unknown-cpu '75.0% before Haswell and 42.9% on other CPUs'
answers 'before Haswell'
typed 0 "$nodes\n500,000 node-prefetches"
answers '75.0% of the 4,000,000 accesses to DRAM'
never_finds unknown-cpu
typed 0 "$nodes" --profile skylake-sp
answers '42.9% of the 7,000,000'
never_finds unknown-cpu
typed 0 "$nodes\n1,000,000 cache-misses" --profile sandy-bridge-ep
answers '4.00 times'
ranks 0 'L3 prefetches'

# From Golden Cove on, perf's L1 misses leave out stores.
l1='50,000,000 L1-dcache-load-misses'
typed 3 "$l1" --profile sapphire-rapids
totals '{"l1.read_misses": 50000000}'
typed 3 '500 cpu_core/L1-dcache-load-misses/'
totals '{"l1.read_misses": 500}'
typed 3 "$l1" --expect 1e8
finds skip unknown-cpu 'only demand reads'
typed 1 "$l1" --expect 1e8 --profile skylake-sp
finds fail miscount

# Runs and regions, side by side.
typed 3 '-8,000 LLC-loads\n-4,000 LLC-load-misses\n+8,000 LLC-loads\n+1,000 LLC-load-misses'
answers 'goes from 50.0% in run 1 to 12.5% in run 2'
run 3 explain "$SCRATCH/typed"
says 'LLC-load-misses 4,000 1,000 -75.0%'
reads 3 likwid-regions.csv
answers 'from 70.0% in region fill to 1.0% in region scan'

# A region that sees only the background has no outlier; one with real traffic has.
region() {
	printf 'Region %s, Group 1: MEM\n' "$1"
	printf '| CAS_COUNT_RD | MBOX%sC0 | %s |\n' 0 "$2" 1 "$2" 2 "$3"
}
typed 0 "$(region idle 100000 200000)\n$(region work 90000000 90000000)"
never_finds unit-outlier
typed 0 "$(region first 10000000 20000000)\n$(region work 90000000 90000000)"
json '[.findings[] | select(.cause == "unit-outlier") | .experiment] == ["typed, region first"]'

# Other makers and tools.
typed 3 '1,000,000 ls_dmnd_fills_from_sys.dram_io_all\n9,000,000 ls_hw_pf_dc_fills.dram_io_all'
answers '90.0% of the 10,000,000 lines from DRAM were prefetched'
typed 0 '1,000 l2_cache_accesses_from_dc_misses\n750 l2_cache_hits_from_dc_misses\n250 l2_cache_misses_from_dc_misses'
answers '25.0% of the 1,000 data requests to L2 missed it'
reads 0 perf-mem.txt
answers '11.1% of the loads came from local DRAM. These are shares of the samples'
reads 0 perf-c2c.txt
answers 'exceed the 5,000 loads by 700'
reads 0 pcm-memory.txt
answers '220,000,000 reads of DRAM (14,080 MB/s)'
reads 3 papi-regions.json
answers '6,400 of PAPI_L3_TCM'
typed 0 '6,000 unc_m_cas_count.rd\n4,000 unc_m_cas_count.wr\n10,000 unc_m_cas_count.all'
finds pass '' '100.0% of unc_m_cas_count.all'
typed 1 '9,000 unc_m_cas_count.rd\n4,000 unc_m_cas_count.wr\n10,000 unc_m_cas_count.all'
