# shellcheck shell=bash
# What the tests of explain share.
source tests/lib.sh

fixtures=tests/fixtures/explain

# reads EXIT FIXTURE [OPTION...], or typed EXIT 'LINES' [OPTION...]: the record, for `json`.
reads() { run "$1" explain --format json "$fixtures/$2" "${@:3}"; }
typed() {
	printf '%b\n' "$2" >"$SCRATCH/typed"
	run "$1" explain --format json "$SCRATCH/typed" "${@:3}"
}
totals() { json ".experiments[0].totals == $1"; }
# entries ROLE '[[NAME, TOTAL]...]': every entry, by what its name has after the file's.
entries() { json "[.experiments[] | [.name[(.file | length) + 2:], .totals[\"$1\"]]] == $2"; }
finds() { json "any(.findings[]; .result == \"$1\" and (.cause // \"\") == \"$2\" and (.text | contains(\"${3:-}\")))"; }
suggests() { json ".experiments[0].next | contains(\"$1\")"; }
notes() { json "any(.notes[]; contains(\"$1\"))"; }
