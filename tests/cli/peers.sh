#!/usr/bin/env bash
# compare on many records: the node that is set up, or runs, unlike its peers.
# shellcheck source=tests/lib.sh
. tests/lib.sh
schema=$PWD/results/record.schema.json
cd "$SCRATCH" || exit

# The simulator's clock is exact, so each node is given a speed of its own, within 6%.
slower() { echo "(.experiments[] | select($1) | .ns_per_access, .windows[].ns | numbers) *= $2"; }
mkdir healthy
for node in {1..9}; do
	"$PMUAUDIT" run --simulate skylake-sp --seed "$node" --fault noise:0.01 --format json \
		--only chase-l2,chase-local,chase-remote,stream-load |
		jq -c "$(slower true "1 + ($node * 5 % 9 - 4) * 0.015") | .machine += {host: \"n00$node\",
			microcode: \"0x2007006\", bios: \"2.1\", kernel: \"6.1.0\", turbo: true, channels: 12,
			nodes_per_package: 2}" >"healthy/n00$node.json"
done
fresh() { rm -rf rack && cp -r healthy rack; }
edit() {
	local filter=$1 node
	shift
	for node; do jq -c "$filter" "healthy/n00$node.json" >"rack/n00$node.json"; done
}
odd_are() { json "[.groups[].odd[].file | capture(\"(?<n>[0-9])[.]json\").n | tonumber] == $1"; }

run 0 compare healthy --format json
# The seeds also choose whether an erratum bites, and whether firmware prefetches into the L3.
json '[.findings[] | select(.result != "pass").cause] == [range(4) | "prefetch"]'
json '.groups[0].odd == []'
run 0 compare healthy/
says 'n[001-009]: 2 x Intel'
says 'each of n[001,003,006-007] seems by its counts to have other firmware settings: LLC prefetcher off'

fresh
edit '.machine.nodes_per_package = 1' 1
edit "$(slower '.kernel == "chase"' 3)" 5
edit '.machine += {microcode: "0x2006e05", smt: false} | .machine.cpus /= 2' 8
run 1 compare rack
says 'rack/n001.json is set up unlike its peers: NUMA nodes a package 1 against 2.'
says 'rack/n005.json is slower than its peers: chase-'
says 'rack/n008.json is set up unlike its peers: microcode 0x2006e05 against 0x2007006; SMT off against on.'
says '6 of 9 like machines'
run 1 compare rack -o three.json
check 'the record obeys the schema' /usr/bin/jsonschema -i three.json "$schema"
run 0 report three.json --format json
odd_are '[1, 5, 8]'
json '[.findings[] | select(.result == "fail") | .host] == ["n001", "n005", "n008"]'
json '.groups[0].odd[1].speeds | map(.value / .typical | round) == [3, 3, 3]'
json '[.groups[0].grid[].files | length] | .[:3] == [1, 1, 1] and add == 9'
run 0 report three.json --format html
says '<th scope="row">n001</th>'
says '<td class="cell odd"'
run 0 compare rack --ignore numa,latency --ignore 'microcode, SMT'
says '--ignore left smt out'
refuses "bad --ignore 'bois'; choose from microcode, bios" compare rack --ignore bois

while read -r key value words; do
	fresh
	edit ".machine.$key = $value" 2 3 4
	run 1 compare rack
	says "each of n[002-004] is set up unlike its peers: $words"
done <<'END'
bios "2.0" BIOS 2.0 against 2.1
kernel "6.2.0" kernel 6.2.0 against 6.1.0
turbo false turbo off against on
channels 11 memory channels 11 against 12
prefetchers "0x1" prefetcher control 0x1 against 0x0
cpus 4 CPUs online 4 against
END

# One channel is empty, and the others carry its share.
fresh
edit '(.experiments[] | select(.name == "stream-load").counts[] |
	select(.role == "imc.reads" and .socket == 0)) |= (.passes[] *=
	if .unit == "S0.imc0" then 0 else 1.2 end)' 6
run 1 compare rack
says 'n006.json is set up unlike its peers: channels serving a node 5 against 6'

# What healthy machines differ in, and a fault beside each.
edit '.machine += {stepping: 7, microcode: "0x5003604"}' 6 7 8
edit '.machine.bios = null' 1
edit "$(slower true 1.6) | .machine += {cpu: \"Xeon Silver\", cpus: 16}" 2
edit "$(slower '.name == "stream-load"' 0.4) | .experiments[].prefetch = \"on\"" 3
edit "$(slower '.name == "chase-local"' 1.6)" 4
run 0 compare rack
says '1 of 8 like machines do not record their BIOS'
says 'n002.json has a CPU of its own kind, Xeon Silver'
says 'n004.json differs in one figure alone'
edit '.machine += {stepping: 7, microcode: "0x5003303"}' 8
edit "$(slower '.kernel == "chase"' 3) | .experiments[].prefetch = \"on\"" 3
edit "$(slower '.source | . and test("dram")' 1.6)" 4
run 1 compare rack --format json
odd_are '[3, 4, 8]'

# Slow machines do not hide one another, nor does a busy one fail.
fresh
edit "$(slower true 2)" 1 2 3 4
run 1 compare rack/n00[1-8].json --format json
odd_are '[1, 2, 3, 4]'
run 1 compare rack/n00[4-6].json --format json
odd_are '[4]'
fresh
# shellcheck disable=SC2016
edit '.experiments[] |= (.ns_per_access *= 2 | .windows |= (length as $all | to_entries |
	map(if .key > $all * 0.6 or .value.empty then . else .value.ns *= 2 end | .value)))' 7
run 3 compare rack
says 'n007.json may have been busy'

# A crashed node.
fresh
: >rack/n004.json
echo '{"host": n005}' >rack/n005.json
run 3 compare rack
says 'rack/n004.json is empty'
says '7 of 7 like machines'
edit '.machine += {kernel: "6.1.0-n009"}' 8 9
for format in json html text; do
	run 1 compare rack --anonymous --format $format
	check 'no name is left' test "$(grep -cE 'rack/|n00|n\[' "$OUT")" -eq 0
done
says 'each of record-[6-7] is set up unlike its peers: kernel 6.1.0-HOST'
refuses 'would overwrite rack/n001.json' compare rack -o rack/n001.json
cp three.json rack/
run 1 compare rack
says 'A saved comparison among the records was left out'
mkdir none
refuses 'none has no file named *.json' compare none
: >none/a.json
refuses 'no record could be read: none/a.json is empty' compare none

fresh
edit '.machine += {host: "<script>\u001b[2J", bios: "<img src=x>"}' 3
run 1 compare rack --format html
says '&lt;script&gt;?[2J'
never_says '<script'
never_says '<img'
run 1 compare rack
never_says $'\e'

# bench: one real record, with the figures of a steady machine.
run 0 bench load --size 1MiB --isa sse2 --sections 1 -o bench.json
rate() {
	jq -c --argjson rate "$2" '.bytes = 8e9 | .gb_per_s = $rate | del(.machine.host) |
		.spread.gb_per_s += {median: $rate, q3: ($rate * 1.01)}' bench.json >"speed/b$1.json"
}
mkdir speed
for node in {1..9}; do rate "$node" $((96 + node)); done
run 0 compare speed
says '9 of 9 like machines run like'
run 0 compare speed/b9.json speed/b1.json
rate 5 70
run 1 compare speed
says 'b5.json is slower than its peers: load of 8,000,000,000 bytes has a bandwidth of 70 GB/s against 100'
run 1 compare speed/b9.json speed/b5.json
says 'It is slower now'
run 0 compare speed/b5.json speed/b9.json
says 'It is faster now'
cp bench.json speed/b5.json
run 3 compare speed
says 'has no peer that timed the same'
run 3 compare speed/b9.json speed/b5.json
# Machines that spread widely need a wider gap, up to a limit.
for node in {1..9}; do rate "$node" $((76 + 6 * node)); done
run 0 compare speed
rate 1 75
run 1 compare speed

# Our own layout is loaded without its raw counts, which must change nothing, not even a line's number.
mkdir own flat
for node in 1 2 3 4; do
	"$PMUAUDIT" run --simulate nehalem --only 'chase-l*' --seed "$node" --format json \
		--fault "scale:0x2e,0x41,$((node / 4 + 1))" | tee "own/n$node.json" | jq -c . >"flat/n$node.json"
done
run 1 compare own --format json
odd_are '[4]'
check 'in either layout' diff <(jq 'del(.date)' "$OUT") \
	<("$PMUAUDIT" compare flat --format json | sed 's,flat/,own/,g' | jq 'del(.date)')
sed -i '$s/}/]/' own/n1.json
refuses "line $(wc -l <own/n1.json)" compare own/n1.json own/n2.json
