#!/usr/bin/env bash
# bench counts a shape through the audit's judge: a sound machine passes, and a fault shows.
source tests/lib.sh
skylake=(--simulate skylake-sp --repeat 1)

forum=(bench chase --simulate skylake-sp --size 64MiB --node interleave --threads 4 --count)
run 0 "${forum[@]}" --format json
json '.experiments[0] | .accesses == 524288 and ([.homes[].cpu] | unique | length) == 4'
json '.experiments[0].totals | [.["read.local_dram"], .["read.remote_dram"]] | all(. / 262144 - 1 | fabs < 0.01)'
run 1 "${forum[@]}" --fault scale:0x2e,0x41,1.2
says 'LLC_MISSES counts too many'

# Each half is held to its own share, through either backend.
for backend in msr perf; do
	mixed=(bench chase "${skylake[@]}" --backend "$backend" --node interleave --threads 2)
	run 0 "${mixed[@]}"
	for scale in 0.8 1.2; do
		run 1 "${mixed[@]}" --fault "scale:0xd3,0x02,$scale"
		says 'load.remote_dram counted'
	done
done

# A stride of two pages meets only one of two interleaved nodes.
run 0 bench load "${skylake[@]}" --node interleave --pages small --stride 8KiB --size 8MiB --format json
json '.experiments[0].homes | length == 1 and .[0].share == 1'

run 0 bench load "${skylake[@]}" --prefetch off,l2-stream,no-l2-stream --format json
json '[.experiments[].totals["load.l2_hit"] > 60000] == [false, true, false]'
json '.registers[] | select(.name == "MSR_MISC_FEATURE_CONTROL") | .written | contains(["0xe", "0x1"])'
cp "$OUT" "$SCRATCH/varied.json"
run 0 report "$SCRATCH/varied.json"
says 'Changing --prefetch from off to l2-stream moved read.any_miss from 1.00 to 0.05'
run 0 report "$SCRATCH/varied.json" --format html
says 'Against --prefetch'
says '<title>l2-stream: 0.95</title>'
run 0 bench chase "${skylake[@]}" --chains 1,8
says 'Changing --chains moved nothing'

# An event of known meaning is judged however it is spelt; any other is matched.
run 0 bench load "${skylake[@]}" -e branches,r81d0
says 'branches 1.00 1.00 pass'
says 'r81d0 1.00 1.00 pass'
run 1 bench load "${skylake[@]}" -e branches --fault scale:0xc4,0x00,1.2
run 0 bench load "${skylake[@]}" --stride 8,64 --size 1MiB -e r2124,r00c4:c=1
says 'r2124 has no known answer; over these values it is like L1 fills'
says 'r00c4:c=1 has no known answer; over these values it is like loads'

# Without a flush the answer is a range, which a large set narrows enough to catch a fault.
run 0 bench chase "${skylake[@]}" --flush off --size 16KiB,128KiB --format json
json '.experiments | .[0].totals["load.l1_hit"] > 65000 and .[1].totals["load.l2_hit"] > 60000'
unflushed=(bench load --simulate nehalem --repeat 1 --flush off --size 32MiB)
run 0 "${unflushed[@]}"
says 'no single right answer, since the caches may keep lines'
run 1 "${unflushed[@]}" --fault scale:0x2e,0x41,0.5

run 0 bench false-sharing "${skylake[@]}" --stride 8,128 --format json
json '[.experiments[] | [.totals.stores / .accesses, .totals["rfo.llc_hit"] > 1000]] == [[1, true], [1, false]]'
run 0 bench chase "${skylake[@]}" --holder remote --state clean,dirty --format json
json '[.experiments[].totals["read.remote_hitm"] > 60000] == [false, true]'
run 0 bench chase "${skylake[@]}" --pages small,1g --size 64MiB --stride 4KiB --format json
json '.experiments | .[0].totals.page_walks > 50000 and .[1].totals.page_walks < 5'
run 1 bench atomic "${skylake[@]}" --fault scale:0x2e,0x41,1.2
# A split access must fetch its lines too, however right its instructions are.
for backend in msr perf; do
	for stride in 64 256; do
		split=(bench load "${skylake[@]}" --backend "$backend" --offset 60 --stride "$stride")
		run 0 "${split[@]}"
		for scale in 0 1.2; do run 1 "${split[@]}" --fault "scale:0x2e,0x41,$scale"; done
	done
done
run 3 bench memcpy "${skylake[@]}"
says 'no single right answer'
says 'this shape cannot vouch for them'
for kernel in atomic 'update --holder remote' prefetch-nta 'load --offset 60' 'triad --threads 2'; do
	# shellcheck disable=SC2086
	run 0 bench $kernel "${skylake[@]}"
done

while IFS='|' read -r cause options; do
	# shellcheck disable=SC2086
	refuses "$cause" bench $options --simulate nehalem
	check 'in one line, and nothing else' test "$(wc -l <"$ERR")" -eq 1 -a ! -s "$OUT"
done <<'END'
no second package|chase --holder remote
node 1 does not exist|chase --node 0,1
each need a core|chase --threads 5
--holder applies only to a single thread|chase --holder peer --threads 2
half of its L2|chase --holder peer --size 64MiB
add --holder|chase --state dirty
--chains applies only to a chase|load --chains 2
could split a locked access|atomic --offset 60
would misalign|load --offset 60 --isa sse2
no switch for the prefetcher l1-region|load --prefetch l1-region
perf cannot switch|load --prefetch on --backend perf
links share lines|chase --stride 8
needs 64 lines|load --size 1KiB
maps at most|load --size 100TB
vary one thing|chase --stride 64,128 --prefetch on,off
twice|chase --stride 64,64
END
