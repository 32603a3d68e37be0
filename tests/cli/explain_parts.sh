#!/usr/bin/env bash
# Runs, groups and regions of one input; averages; and input that holds no counts.
source tests/explain.sh

two='[["run 1", 2000], ["run 2", 7000]]'
heading="Performance counter stats for 'a':"

# Each of these ends a run.
for text in "$heading\n2000 cache-misses\n$heading\n7000 cache-misses" \
	'2000 cache-misses\n0.5 seconds time elapsed\n7000 cache-misses' \
	'Before:\n50 faults\n2000 cache-misses\nAfter:\n50 faults\n7000 cache-misses' \
	'LLC_MISSES 2000\nLLC_MISSES 7000' \
	'2000,,cache-misses,900,100.00,,\n7000,,cache-misses,900,100.00,,' \
	'{"counter-value": "2000", "event": "cache-misses"}\n{"counter-value": "7000", "event": "cache-misses"}' \
	'1.000100200 500 cache-misses\n2.000100200 1500 cache-misses\n1.000100300 7000 cache-misses' \
	"1.000100200 2000 cache-misses\n$heading\n7000 cache-misses" \
	'size,LLC_MISSES,LLC_REFERENCES\n1,2000,9000\n2,7000,9000' \
	'| Event | core 0 |\n| LLC_MISSES | 2000 |\n| Event | core 0 |\n| LLC_MISSES | 7000 |'; do
	typed 3 "$text"
	entries llc_misses "$two"
done
typed 3 "$heading\n2000 cache-references\n$heading\n7000 cache-misses"
entries llc_misses '[["run 1", null], ["run 2", 7000]]'
typed 1 "$heading\n90 cache-misses\n900 cache-references\n$heading\n9000 cache-misses\n900 cache-references"
json '[.findings[] | select(.result == "fail") | .experiment] == ["typed, run 2"]'
typed 3 'Uncore Event Type  Uncore Event Count\nUNC_M_CAS_COUNT.RD[UNIT0]  2000
Uncore Event Type  Uncore Event Count\nUNC_M_CAS_COUNT.RD[UNIT0]  7000'
entries imc.reads "$two"

# None of these does: a group's leader, a quotation, perf's summary, a patch.
for text in '50 cycles\n900 cache-references\n51 cycles\n200 cache-misses' \
	'> 900 cache-references\n> 200 cache-misses\nAs I said:\n200 cache-misses' \
	"1.000100200 150 cache-misses\n2.000100200 50 cache-misses\n$heading\n200 cache-misses" \
	'1.000100200,200,,cache-misses,9,100.00,,\nsummary,201,,cache-misses,9,100.00,,' \
	"$heading\n200 cache-misses\n@@ -1,2 +1,2 @@\n-\tlimit = 4;\n+\tlimit = 8;" \
	'+ perf stat ./app\n200 cache-misses' '+ 200 cache-misses' '- LLC_MISSES 200'; do
	typed 3 "$text"
	entries llc_misses '[["", 200]]'
done

# Both sides of a diff have its unchanged lines.
typed 3 "@@ -1,5 +1,5 @@\n $heading\n-  2,000 cache-misses\n+  7,000 cache-misses\n   9,000 cache-references
-  1.5 seconds time elapsed\n+  2.5 seconds time elapsed"
entries llc_misses "$two"
json '[.experiments[] | [.totals.llc_references, .seconds]] == [[9000, 1.5], [9000, 2.5]]'
typed 3 '-LLC_MISSES 2000\n+LLC_MISSES 7000\n-LLC_REFERENCES 8000\n+LLC_REFERENCES 9000'
json '[.experiments[].totals.llc_references] == [8000, 9000]'

# LIKWID's regions get their total, whether or not the heading stands above each.
banner='CPU clock:\t2.00 GHz'
region() { printf 'Region %s, Group 1: L3\n| L2_LINES_IN_ALL | PMC0 | %s |' "$@"; }
for between in '' "$banner"; do
	typed 3 "$banner\n$(region a 2000)\n$between\n$(region b 7000)"
	entries l2.lines_in '[["", 9000], ["region a", 2000], ["region b", 7000]]'
	json '[.experiments[].part] == ["total", "region", "region"]'
done
typed 0 "$(region a 2000)\n$(region b 7000)" --expect 9000
json '[.experiments[].accesses] == [9000, 0, 0]'
typed 3 "$banner\n$(region a 1)\n$(region b 2)\n$banner\n$(region a 10)\n$(region b 20)"
entries l2.lines_in '[["run 1", 3], ["run 1, region a", 1], ["run 1, region b", 2],
	["run 2", 30], ["run 2, region a", 10], ["run 2, region b", 20]]'
reads 3 likwid-regions.csv
entries l2.misses '[["", 1500], ["region fill", 1400], ["region scan", 100]]'
json '[.experiments[].metrics.l2_misses_per_transaction.value] == [0.125, 0.7, 0.01]'
typed 3 "$banner\nGroup 1: A\n| LLC_MISSES | PMC0 | 2000 |\nGroup 2: B\n| LLC_MISSES | PMC0 | 7000 |"
entries llc_misses '[["group 1 A", 2000], ["group 2 B", 7000]]'
typed 3 '# GID|EventCount|CpuCount|Total runtime [s]|LLC_MISSES\n# GID|EventCount|CpuCount|Total runtime [s]|LLC_MISSES
1 1 1 1.0 500\n2 1 1 2.0 3000\n1 1 1 3.0 1500\n2 1 1 4.0 4000'
entries llc_misses '[["group 1", 2000], ["group 2", 7000]]'
typed 3 "CPU name:\tIntel Xeon Haswell EP\n$banner\n$(region a 1)\nCPU name:\tIntel Skylake SP\n$banner\n$(region a 2)"
json '[.experiments[].profile] == ["haswell-ep", "skylake-sp"]'

# The limit, and an endless input past it.
seq -f '%.0f cache-misses' 1000 >"$SCRATCH/many"
run 3 explain --format json "$SCRATCH/many"
json '(.experiments | length) == 1000 and .experiments[999].totals.llc_misses == 1000'
echo '1001 cache-misses' >>"$SCRATCH/many"
refuses 'limit of 1000 runs and regions' explain "$SCRATCH/many"
refuses 'limit of 1000 runs and regions' explain < <(yes "$heading"$'\n1 cache-misses')

# Averages keep their fractions, and are judged.
reads 0 typed-averages.txt
totals '{"load.l2_miss": 0.0005, "load.llc_hit": 0.000125, "load.any_miss": 0.000375, "load.l1_hit": 4.125}'
json '.notes == [] and .experiments[0].metrics.l3_miss_ratio.value == 0.75'
finds pass '' '100.0%'
run 0 explain $fixtures/typed-averages.txt
says '0.000375'
never_says 'This zero'
typed 1 'MEM_LOAD_RETIRED.L2_MISS 0.002\nMEM_LOAD_RETIRED.L3_MISS 0.007'
finds fail impossible 'is 0.007, more than the 0.002'

# perf's own percentage stays with its count.
for text in '400 cache-misses # 80.00% of all cache refs (75.00%)' \
	'400,,cache-misses,900,75.00,80.00,of all cache refs' \
	'{"counter-value": "400", "event": "cache-misses", "metric-value": "80.0", "metric-unit": "of all cache refs"}'; do
	typed 3 "$text"
	json '.experiments[0].counts[0] | .printed_percent == 80 and .printed_of == "all cache refs"'
done

# Formulas, metrics and damaged numbers are no counts.
for text in 'Memory read data volume [GBytes] 1.0E-09*(MBOX0C0+MBOX1C0)*64.0' \
	'Memory data volume [GBytes] 1.0E-09* (PMC1+PMC2)' 'L2 miss ratio 0.25' 'LLC_MISSES 12%' \
	'LLC_MISSES 600\xa0000' '600\xa0000 cache-misses'; do
	refuses 'has no counts' explain < <(printf '%b\n' "$text")
done
refuses 'LIKWID group' explain < <(printf 'SHORT Traffic\nEVENTSET\nMBOX0C0 CAS_COUNT_RD\n')
refuses 'pqos' explain < <(printf 'CORE IPC MISSES LLC[KB] MBL[MB/s]\n1 0.50 900k 64.0 0.0\n')
typed 3 "LLC_MISSES 5$(printf '\\nLLC_REFERENCES about %s' 1 2 3 4 5)"
json '(.notes | length == 1 and (.[0] | endswith("and 2 more."))) and .experiments[0].unread_lines == 5'

# Nor is pmuaudit's own report, or a record in the middle of a text.
run 1 explain --format json -o "$SCRATCH/record" $fixtures/perf-wrap.txt
refuses 'is a pmuaudit report' explain < <("$PMUAUDIT" report "$SCRATCH/record")
refuses 'give its record alone' explain < <(echo 'My record:' && cat "$SCRATCH/record")
