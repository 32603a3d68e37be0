#!/usr/bin/env bash
# --anonymous leaves no name of a host in any format, however it reached the record.
# shellcheck source=tests/lib.sh
. tests/lib.sh
cd "$SCRATCH" || exit

# Both at once, and later from the saved record.
hides() {
	run "$1" "$2" --format json -o saved.json "${@:3}"
	check 'the name reaches the record' grep -q secret saved.json
	run "$1" "$2" --anonymous --format json -o hidden.json "${@:3}"
	check 'but not an anonymous one' lacks hidden.json secret
	run 0 report hidden.json
	for format in text json csv tap junit markdown html; do
		run 0 report saved.json --anonymous -v --format $format
		never_says secret
	done
}

mkdir secret
audit=(run --simulate westmere-ep --only chase-local)
run 0 "${audit[@]}" --format json -o secret/secret1.json
run 1 "${audit[@]}" --fault scale:0x2e,0x41,1.2 --format json -o 'secret 2.json'
cp secret/secret1.json secret3.json
echo '1000000 LLC_MISSES
1000000 OFFCORE_RESPONSE.DEMAND_DATA_RD.LOCAL_DRAM' >secret.txt
ln -s "$(type -P true)" secret/true

hides 0 "${audit[@]}" --baseline secret/secret1.json
hides 0 compare secret/secret1.json secret3.json
hides 1 compare secret/secret1.json 'secret 2.json' secret3.json
check 'the odd one can still be told' jq -e '.groups[0] | (.files | unique | length) == 3 and
	(.odd[0].file | IN("record-1", "record-2", "record-3"))' hidden.json
hides 0 explain --profile nehalem secret.txt secret.txt
hides 0 sweep --simulate nehalem --repeat 1 --emit-profile secret.json
hides 0 stat --simulate nehalem -- "$PWD/secret/true" --in=secret/data

jq '.machine += {host: "secret.example.org", kernel: "6.1.0-secret", profile: "secret-observed"}' \
	secret3.json >named.json
run 0 report named.json --anonymous --format json
never_says secret
json '.machine.kernel == "6.1.0-HOST"'

jq '.machine += {host: "secret4", kernel: "6.2.0-secret4"}' secret3.json >renamed.json
run 0 compare named.json renamed.json --anonymous
says '6.1.0-HOST 6.2.0-HOST'
never_says secret
hides 0 compare named.json renamed.json
hides 0 compare renamed.json named.json renamed.json renamed.json
hides 0 "${audit[@]}" --baseline named.json

# A host may be called anything.
for host in pass local run westmere-ep; do
	jq --arg host $host '.machine.host = $host' secret3.json >named.json
	run 0 report named.json --anonymous --format json
	json '[.command, .verdict, .machine.profile, .findings[0].experiment] ==
		["run", "pass", "westmere-ep", "chase-local"]'
done
