#!/usr/bin/env bash
# A saved record is judged again from its raw counts.
source tests/explain.sh

record=$SCRATCH/record.json

# judged_alike EXIT ARGUMENT...: the record of that command comes out of explain as it went in.
judged_alike() {
	run "$1" "$2" --format json -o "$record" "${@:3}"
	run "$1" explain --format json "$record"
	check 'the record is the same' cmp "$OUT" "$record"
}

judged_alike 1 explain $fixtures/*
judged_alike 1 explain $fixtures/vtune-split.txt --placement local
judged_alike 1 explain $fixtures/likwid-lines.txt --expect 1e9
echo '{"format": 1, "name": "mine", "description": "Mine", "extends": "haswell-ep"}' >"$SCRATCH/mine.json"
judged_alike 0 explain $fixtures/vtune-events.txt --profile "$SCRATCH/mine.json"
finds known erratum HSD25
refuses "lacks the profile '$SCRATCH/mine.json'" explain \
	<(jq --arg path "$SCRATCH/mine.json" 'del(.profile) | .experiments[0].profile = $path' "$record")

judged_alike 0 stat --simulate westmere-ep chase-remote

# The findings come from the counts, in any layout, and never from the saved findings.
run 1 explain --format json -o "$record" $fixtures/perf-wrap.txt
for layout in -M -c -S; do
	run 1 explain --format json < <(printf '\xef\xbb\xbf\n' && jq "$layout" '.findings = [] | .verdict = "pass"' "$record")
	finds fail impossible '261,500 MiB'
done

# The tolerance is saved, and can be replaced.
loads='MEM_LOAD_RETIRED.L2_MISS 100000\nMEM_LOAD_RETIRED.L3_MISS 106000'
typed 1 "$loads"
typed 3 "$loads" --tolerance 8%
cp "$OUT" "$record"
run 3 explain "$record"
run 1 explain "$record" --tolerance 0.05

# An audit is shown as `run` shows it.
run 1 run --simulate nehalem --only chase-local --fault dead-bit:14 --format json -o "$record"
run 0 report -o "$SCRATCH/shown" "$record"
run 1 explain "$record"
check 'it is the same page' cmp "$OUT" "$SCRATCH/shown"

refuses 'among other files' explain "$record" $fixtures/typed-gap.txt
refuses 'among other files' explain $fixtures/typed-gap.txt "$record"
refuses 'to which --from does not apply' explain --from plain "$record"
refuses 'to which --expect does not apply' explain --expect 5 "$record"
refuses 'older versions did not save' explain <(jq 'del(.topology)' "$record")
refuses "a record of 'compare'" explain <(jq '.command = "compare"' "$record")
refuses 'is truncated' explain <(head -n 40 "$record")

# What a gate excused is not excused again, and the report says so.
run 0 run --simulate nehalem --only chase-local --fault dead-bit:14 -o "$record" \
	--allow "$(jq -r '[.findings[] | select(.result == "fail") | .cause] | unique | join(",")' "$record")"
run 1 explain "$record"
says 'without the --allow'
