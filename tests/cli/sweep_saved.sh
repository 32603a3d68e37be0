#!/usr/bin/env bash
# A saved sweep is judged again from its raw windows and its conditions.
# shellcheck source=tests/lib.sh
. tests/lib.sh
cd "$SCRATCH" || exit

same_as() {
	check "the same conclusions as $1" jq -en \
		'[inputs | [.bits, .events, .findings]] | .[0] == .[1] and (.[0][2] | length > 0)' "$1" "$OUT"
}

run 1 sweep --simulate skylake-sp --fault swap:26,28 --repeat 1 -o swapped.json
run 1 explain swapped.json --format json
same_as swapped.json
json '.machine.prefetch == "off"'
run 0 sweep --simulate zen3 --events 'LS_DMND_FILLS*' --repeat 1 -o events.json
run 0 explain events.json --format json
same_as events.json

# What a probe shows follows from what it declares, whatever its name.
run 0 sweep --simulate haswell-ep --repeat 1 -o healthy.json
jq '.experiments |= (to_entries | map("probe-\(.key)" as $name | .value | .name = $name |
	.experiment.name = $name))' healthy.json >renamed.json
run 0 explain renamed.json --format json
check 'names play no part' jq -en '[inputs | [.bits[] | [.observed, .status]]] |
	.[0] == .[1] and ([.[0][][0][]] | contains(["rfo", "prefetch", "remote_hitm"]))' healthy.json "$OUT"

# With nodes interleaved over the sockets, half of the "local" lines are remote, on a healthy machine.
local_chase='.experiments[] | select(.name == "chase-local")'
check 'the chase is used as it is' jq -e "$local_chase | .usable" healthy.json
jq '.topology.nodes[].package = -1 | (.experiments[] | select(.name == "chase-local")) |= (
	.accesses as $lines | .counts as $counts | .windows[] |= if .empty then . else
		.pass as $pass | [$counts[] | select(.pass == $pass) | .role // ""] as $roles |
		.values |= (to_entries | map(if $roles[.key] | test("^(load|read).(local|remote)_dram$")
			then $lines / 2 else .value end)) end)' healthy.json >mixed.json
"$PMUAUDIT" explain mixed.json --format json >"$OUT"
json "$local_chase"' | .totals["load.remote_dram"] == .accesses / 2 and .usable == false'
json '.findings | any(.experiment == "chase-local" and .cause == "other-outcome")'
json '[.bits[].observed[]] | index("local_dram") == null and index("remote_hitm") != null'

# A file may lack any key of a bit.
for key in bit event field name documented shares observed status; do
	jq "del(.bits[].$key)" swapped.json >cut.json
	for format in text html csv; do
		run 0 report cut.json --format $format -v
	done
	"$PMUAUDIT" explain cut.json >"$OUT"
	says 'Verdict:'
done
