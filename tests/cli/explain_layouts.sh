#!/usr/bin/env bash
# The rarer layouts of perf, LIKWID and VTune, and what people make of them in pasting.
source tests/explain.sh

# A margin before every line.
block=" Performance counter stats for 'a':\n\n 9,000 cache-references\n 12,000 cache-misses (40.00%)"
for margin in '|' '//' '#' ' *' '[1,0]<stderr>:' '2031-05-06T07:08:09.1Z' '3:'; do
	typed 3 "$(printf '%b\n' "$block" | sed "s@^@$margin @; \$s/09\.1/10.25/")"
	totals '{"llc_references": 9000, "llc_misses": 12000}'
done
typed 3 '//  9,000 cache-references\n//  4,000 cache-misses'
totals '{"llc_references": 9000, "llc_misses": 4000}'
typed 3 "12 Performance counter stats for 'a':\n12 345 cache-misses"
totals '{"llc_misses": 12345}'

# A lost percentage would turn scaling noise into a contradiction.
for tail in '(40.00%) <-- odd' '(40.00%) // (+12%)' '( +- 1.20% ) [40.00%]' '\n   (40.00%)' \
	'# 133.3 % of all\ncache refs (40.00%)'; do
	typed 3 "9,000 cache-references\n12,000 cache-misses $tail"
	finds skip multiplexed 'scaling noise'
done
for tail in '(150%)' '(-5.00%)' '<- this one'; do
	typed 3 "9,000 cache-references\n4,000 cache-misses $tail"
	json '.notes == [] and .experiments[0].totals.llc_misses == 4000 and [.experiments[0].counts[].running] == [null, null]'
done

typed 3 " Performance counter stats for 'a':\n 700 raw 0x412e # 0.1 M/sec\n 900 raw 0x4f2e # 0.2 M/sec"
totals '{"llc_misses": 700, "llc_references": 900}'
typed 3 '1.000100200,7,,sched:sched_wakeup,4000400800,100.00,,'
json '.experiments[0] | .from == "perf-csv" and .counts[0].value == 7'
typed 3 '4,000 cache-misses\nSo the cache-misses (to memory) went down, as hoped.'
json '.notes == []'
typed 3 '4,000 cache-misses\nSo the cache-references went down to 9,000, as hoped.'
notes 'no total: line 2'

# LIKWID's timeline.
reads 0 likwid-timeline.txt
totals '{"l2.lines_in": 1000000, "imc.reads": 18000000}'
finds pass '' '2 live units'
heading='# GID,MetricsCount,CpuCount,Total runtime [s],CPI,Memory read data volume [GBytes]'
typed 0 "$heading\n1,2,1,1.001,0.5,6.400\n1,2,1,2.002,0.7,0.64\n1,2,1,3.003,0.7"
totals '{"imc.reads": 110000000}'
notes 'no total: line 4'
typed 0 "${heading/Memory read/L3 load}\n1,2,1,1.001,0.5,0.64"
totals '{"l2.lines_in": 10000000}'

# VTune's table of events by function or package.
reads 0 vtune-functions.csv
totals '{"load.any_miss": 1000170007, "load.local_dram": 1000170007}'
json '.notes == []'
typed 3 'Hardware Event Count:LONGEST_LAT_CACHE.MISS,Function\n7000,f\n2000,g\n9000,Total'
totals '{"llc_misses": 9000}'
typed 3 'Function  Hardware Event Count:LONGEST_LAT_CACHE.MISS (K)  Module
--------  ---  ---\noperator new   1,200  libc\n[Loop at line 7 in f]  300  app\ncut off 7'
totals '{"llc_misses": 1500000}'
notes 'no total: line 5'
typed 0 'Package\tUncore Event Count:UNC_M_CAS_COUNT.RD[UNIT0]\tUncore Event Count:UNC_M_CAS_COUNT.RD[UNIT1]
package_0\t5000\t5100\npackage_1\t70\t72'
totals '{"imc.reads": 10242}'
finds pass '' 'on socket 1: 2 live units'

# A few samples of a long period contradict nothing.
typed 3 'LLC Miss Count: 8,000,560\nLocal DRAM Access Count: 24,001,680\nRemote DRAM Access Count: 0'
json '.experiments[0].counts[0].period == 8000560'
typed 3 'LLC Miss Count: 0\nLocal DRAM Access Count: 8,000,560'
typed 0 'LLC Miss Count: 1,208,084,560\nLocal DRAM Access Count: 1,040,072,800\nRemote DRAM Access Count: 0'
finds known missing-term '168,011,760'
typed 1 'LLC Miss Count: 800,056,000\nLocal DRAM Access Count: 2,408,168,560'

# A known tool's output without counts.
for case in "--metric-only|Performance counter stats for 'a':\n insn per cycle\n 1.5" \
	'headed Event|CPU clock:\t2.00 GHz' 'headed Event|Runtime (RDTSC) [s],1.5\nCPI,0.25' \
	'standard error|CPU clock:\t2.00 GHz\n# GID|MetricsCount|CpuCount|Total runtime [s]|CPI' \
	'hw-events|Retiring: 20.0% of Pipeline Slots' 'perf stat|# Event count (approx.): 5000'; do
	refuses "${case%%|*}" explain < <(printf '%b\n' "${case#*|}")
done

# A percentage belongs to one count.
typed 3 '9,000 cache-references (50.00%)\n# 10.0 % tma_retiring (60.00%)
4,000 cache-misses\nTopdownL1 # 30.0 % tma_backend_bound\n# 10.0 % tma_retiring (70.00%)
2,000 LLC-loads # 1.0 M/sec\n# 2.0 per insn\n# 3.0 per cycle (80.00%)'
json '[.experiments[0].counts[].running] == [50, null, 80]'

typed 3 '9000,cache-references,1.20%\n4000,cache-misses,0.50%'
totals '{"llc_references": 9000, "llc_misses": 4000}'
typed 0 '1.000100200 9,000 cache-references\n1.000100200 1,000 cache-misses
2.000100200 <not counted> cache-references\n2.000100200 90,000 cache-misses'
finds known different-populations 'same intervals'
typed 3 '│ Event │ Thread 1 │ Thread 2 │\n│ L2_LINES_IN_ALL │ 1.5e6 │ 2000.0 │'
totals '{"l2.lines_in": 1502000}'

# Neither two spellings of one event nor two runs side by side add up.
typed 3 '4,000 mem_load_retired.l3_miss\n4,010 MEM_LOAD_RETIRED.L3_MISS\n4,020 mem_load_retired.l3_miss:pp'
totals '{"load.any_miss": 4000}'
json '[.experiments[0].counts[] | has("aside")] == [false, true, true]'
refuses 'line 2 was not understood' explain < <(printf '| Event | Before | After |\n| cache-misses | 4000 | 3000 |\n')

# The caches that lscpu lists are no events.
typed 3 '4,000 cache-misses\nArchitecture: x86_64\nL1d cache: 32K\nL2 cache: 256K\nL3 cache: 8192K'
totals '{"llc_misses": 4000}'

# More misses than references is no contradiction where the two cover different work.
heading="Performance counter stats for 'system wide':"
for pair in G,H 'G,' GH,H uG,u ,h uG,kG; do
	typed 0 "$heading\n90,000 cache-misses:p${pair%,*}\n9,000 cache-references:p${pair#*,}"
	finds known different-populations 'privilege levels'
done
for pair in G,G 'H,' uh,u; do
	typed 1 "$heading\n90,000 cache-misses:p${pair%,*}\n9,000 cache-references:p${pair#*,}"
done
typed 0 "$heading\n5,000 cache-misses:G\n6,000 cache-misses:H\n9,000 cache-references"
totals '{"llc_misses": 11000, "llc_references": 9000}'
typed 0 "$heading\n90,000 cache-misses /web\n9,000 cache-references /batch"
finds known different-populations cgroups
typed 1 "$heading\n90,000 cache-misses /web\n9,000 cache-references /web"
typed 0 "$heading\nCPU0 9,000 cache-references\nCPU1 <not counted> cache-references
CPU0 1,000 cache-misses\nCPU1 90,000 cache-misses"
finds known different-populations 'same CPUs'
typed 1 "$heading\nCPU0 9,000 cache-references\nCPU1 <not counted> cache-references
CPU0 90,000 cache-misses\nCPU1 <not counted> cache-misses"
