#!/usr/bin/env bash
# Each kind of JSON that is no record obeys its own part of the listings' schema.
# shellcheck source=tests/lib.sh
. tests/lib.sh

while read -r kind command; do
	read -ra words <<<"$command"
	run 0 "${words[@]}" --format json
	jq --arg kind "#/\$defs/$kind" '.anyOf |= map(select(."$ref" == $kind))' \
		results/listings.schema.json >"$SCRATCH/schema.json"
	check "it obeys the schema of $kind" /usr/bin/jsonschema -i "$OUT" "$SCRATCH/schema.json"
done <<'END'
doctor doctor --simulate skylake-sp
allowlist doctor --simulate skylake-sp --allowlist
plan run --simulate nehalem --list
profiles events --list-profiles
events events --profile westmere-ep REMOTE_CACHE_FWD
events events --profile skylake-sp --metrics
quantities trust --quantities
decode decode 0x1001 --profile nehalem
END
