#!/usr/bin/env bash
# The readers of perf c2c, perf mem, PCM and PAPI.
source tests/explain.sh

total() { json ".experiments[0].totals[\"$1\"] == $2"; }

reads 0 perf-c2c.txt
totals '{"load.any": 5000, "load.other": 50, "load.fb_hit": 900, "load.l1_hit": 2000, "load.l2_hit": 50,
	"load.llc_hit": 600, "load.remote_hitm": 700, "load.remote_fwd": 0, "load.local_dram": 300,
	"load.remote_dram": 1100, "stores": 2000}'
json '.notes == [] and .experiments[0].counts[0].measure == "samples"'
finds known unattributed 'Remote HITM'
typed 1 "$(sed 's/ 1100$/ 3100/' $fixtures/perf-c2c.txt)"
typed 3 '- Load Remote HITM : 700\n+ Load Remote HITM : 20  << fixed'
entries load.remote_hitm '[["run 1", 700], ["run 2", 20]]'
refuses 'leave out --expect' explain --expect 5000 $fixtures/perf-c2c.txt

# Samples count, not the overhead; and the level is not the TLB's, nor the symbol's.
reads 0 perf-mem.txt
totals '{"load.any": 900, "load.local_dram": 100, "load.remote_dram": 50, "load.remote_hitm": 30,
	"load.llc_hit": 120, "load.fb_hit": 200, "load.l1_hit": 400, "stores": 400}'
typed 3 "# Samples: 13K of event 'ibs_op//'\n# Samples  Memory access\n900  N/A\n70  L1 hit\n5  Remote node, same socket RAM hit"
totals '{"load.l1_hit": 70, "load.remote_dram": 5}'
typed 0 "$(cat $fixtures/perf-mem.txt{,})"
entries load.l1_hit '[["run 1", 400], ["run 2", 400]]'
refuses 'perf mem report --stdio' explain < <(printf '# Overhead  Memory access\n 60.00%%  L1 hit\n')

# Intervals add up. Of the tool's total, only what the rows lack is added.
reads 0 pcm-numa.txt
totals '{"all_reads.local_dram": 1214000, "all_reads.remote_dram": 301800}'
json '.experiments[0] | .seconds == 4 and (.metrics.remote_share.value * 1000 | round) == 199'
typed 0 "$(grep -v '^ *0 ' $fixtures/pcm-numa.txt)"
total all_reads.local_dram 1214000
typed 0 "$(sed '0,/^Core/{/^Core/d}' $fixtures/pcm-numa.txt)"
notes 'no total: line 2'
heading='Core,IPC,Instructions,Cycles,Local DRAM accesses,Remote DRAM accesses '
typed 0 "$heading\n0,0.5,100,200,7000,900,\n*,0.5,100,200,7000,900,\nAfter:\n$heading\n0,0.5,100,200,20,5,"
entries all_reads.local_dram '[["run 1", 7000], ["run 2", 20]]'

# Rates become the lines of one second, and those of several intervals their mean.
rates='{"imc.reads": 220000000, "imc.writes": 3000000}'
reads 0 pcm-memory.txt
totals "$rates"
finds pass '' 'imc.reads on socket 1: 2 live units'
run 0 explain $fixtures/pcm-memory.txt
says '14,080'
typed 0 "$(cat $fixtures/pcm-memory.txt{,} && head -n 4 $fixtures/pcm-memory.txt)"
totals "$rates"
# Other frames, a mailer's wrapping, and what old versions print between intervals.
for edit in 's/--|/  |/g; s/|--/|  /g' 's/ --|$/\n --|/' 's/NODE /ND/g' \
	'1i Time elapsed: 1000 ms\nCalled sleep function for 1000 ms'; do
	typed 0 "$(sed -s "$edit" $fixtures/pcm-memory.txt{,})"
	entries imc.reads '[["", 220000000]]'
done
for kept in 'NODE|System' 'System' 'Ch  0|NODE'; do
	grep -E "$kept" $fixtures/pcm-memory.txt >"$SCRATCH/excerpt"
	run 0 explain --format json "$SCRATCH/excerpt"
	json '(.experiments[0].totals["imc.reads"] / 1e4 | round) == 22000'
done
typed 0 "$(cat $fixtures/pcm-memory.txt)\nAfter the change:\n$(cat $fixtures/pcm-memory.txt)"
entries imc.writes '[["run 1", 3000000], ["run 2", 3000000]]'
typed 0 ',,SKT0,SKT0,SKT0,SKT0,SKT0,SKT0,SKT1,SKT1,System,System
Date,Time,Ch0Read,Ch0Write,Ch0PMM_Read,Ch0PMM_Write,Mem Read (MB/s),Mem Write (MB/s),Mem Read (MB/s),Mem Write (MB/s),Read,Write
2031-05-06,07:08:09.100, 64.00, 6.40,1.00,1.00, 64.00, 6.40,128.00,0.00,193.00,7.40
2031-05-06,07:08:10.100,192.00, 6.40,1.00,1.00,192.00, 6.40,128.00,0.00,321.00,7.40'
totals '{"imc.reads": 4000000, "imc.writes": 100000}'

# PAPI: threads add up, and a nested region is in its parent already.
reads 3 papi-regions.json
entries llc_misses '[["", 6400], ["region outer #0", 6000], ["region inner #1", 3000], ["region tail #2", 400]]'
json '.machine.profile == "haswell-ep" and .notes == []'
typed 3 "$(jq -Sc . $fixtures/papi-regions.json{,})"
json '[.experiments[] | select(.part == "total") | .totals.llc_misses] == [6400, 6400]'
typed 3 '{"cpu in mhz": "2000", "threads": [{"id": "7", "regions": [{"a": {"region_count": "2", "PAPI_L3_TCM": "90"}}]}]}'
totals '{"llc_misses": 90}'
refuses 'whole of the JSON' explain < <(head -n 30 $fixtures/papi-regions.json)
typed 3 "$(jq -c '.threads = {"0": {regions: [range(3000) | {key: tostring, value: {name: "step", PAPI_L3_TCM: "2"}}] | from_entries}}' $fixtures/papi-regions.json)"
entries llc_misses '[["", 6000]]'
for text in '[PAPI_L2_ICM ][PAPI_L2_DCM ][PAPI_L2_TCM ]\n 1000 8000 9000' \
	'PAPI_L2_ICM PAPI_L2_DCM PAPI_L2_TCM\n1000 8000 9000' \
	'| PAPI_L2_ICM | PAPI_L2_DCM | PAPI_L2_TCM |\n|---|---|---|\n| 1,000 | 8,000 | 9,000 |' \
	'PAPI_L2_ICM: 1000\nPAPI_L2_DCM = 8000\nPAPI_L2_TCM 9000'; do
	typed 0 "$text"
	totals '{"l2_code.l2_miss": 1000, "l2_data.l2_miss": 8000, "l2.misses": 9000}'
	finds pass '' '100.0%'
done
