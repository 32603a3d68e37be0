#!/usr/bin/env bash
# What the manual and the README say of real counters is what results/ holds.
# shellcheck source=tests/lib.sh
. tests/lib.sh

counted() {
	jq -r "select(.origin == \"measured\" and any(.experiments[]; .status == \"measured\")) | $1" \
		results/*/*.json
}

check 'the program knows which CPUs have a record' diff <(sed '/^#/d' results/measured/cpus.txt | sort) \
	<(counted '.machine | "\(.vendor) \(.family) \(.model)"' | sort -u)

counted '[.machine.profile, .readers[]?.profile_name] | unique[]' >"$SCRATCH/met"
run 0 events --list-profiles --format json
profiles=$(jq -r '.. | .name? // empty' "$OUT" | sort)
check "the manual's table has each profile, with its number of records" diff \
	<(for name in $profiles; do echo "$name $(grep -cx -- "$name" "$SCRATCH/met")"; done | sort) \
	<(sed -n 's/^| \x60\([a-z0-9-]*\)\x60 | [^|]* | \([0-9]*\) |.*/\1 \2/p' docs/profiles.md | sort)

met=$(grep -cxFf "$SCRATCH/met" <<<"$profiles")
check 'the README counts them' contains README.md \
	"$met of its $(wc -l <<<"$profiles") [profiles](docs/profiles.md) have met real counters"
