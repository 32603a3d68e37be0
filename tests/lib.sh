# shellcheck shell=bash
# What every shell test sources. Tests print TAP and run from the top of the tree, under prove.
#
#   run 1 run --simulate nehalem --fault dead-bit:14    run pmuaudit, and expect that exit code
#   says 'text' / complains 'text' / never_says 'text'  its standard output and error
#   json '.verdict == "fail"'                           its standard output, through jq
#   refuses 'text' run --cpu 999                        exit 2, with one line that has the text
#   check 'what it shows' COMMAND...                    anything else
set -uo pipefail

BUILD=$(realpath "${BUILD:-build}")
PMUAUDIT=$BUILD/pmuaudit
SCRATCH=$(mktemp -d)
OUT=$SCRATCH/stdout
ERR=$SCRATCH/stderr
tests_run=0
unset PMUAUDIT_EVENT_DIR

finish() {
	rm -rf "$SCRATCH"
	echo "1..$tests_run"
}
trap finish EXIT

check() {
	local what=${1//[#[:cntrl:]]/ }
	shift
	tests_run=$((tests_run + 1))
	if "$@" >"$SCRATCH/check" 2>&1; then
		echo "ok $tests_run - $what"
		return
	fi
	echo "not ok $tests_run - $what"
	{ echo "failed: $what" && head -qn 40 "$SCRATCH/check" "$ERR" "$OUT"; } 2>/dev/null |
		sed 's/^/# /' >&2
}

skip() {
	tests_run=$((tests_run + 1))
	echo "ok $tests_run # SKIP $1"
	echo "# skipped: $1" >&2
}

# For a part that CI must have: elsewhere its absence is a skip, named in the output.
skip_unless_ci() {
	if [[ -n ${CI:-} ]]; then check "$1" false; else skip "$1"; fi
}

run() {
	local expected=$1
	shift
	"$PMUAUDIT" "$@" >"$OUT" 2>"$ERR"
	local status=$?
	check "pmuaudit $* exits $expected (got $status)" test "$status" -eq "$expected"
}

# Text is wrapped, so a phrase may span lines.
contains() { [[ $(tr -s '[:space:]' ' ' <"$1") == *"$2"* ]]; }
lacks() { ! contains "$@"; }

says() { check "says: $1" contains "$OUT" "$1"; }
never_says() { check "never says: $1" lacks "$OUT" "$1"; }
complains() { check "complains: $1" contains "$ERR" "$1"; }

# jq's own all() holds for an empty array, so a test of it could pass on no output at all.
JQ_ALL='def all(items; test): [items | test] | . != [] and (any(not) | not);
	def all(test): all(.[]; test); def all: all(.);'
json() { check "json: $1" jq -en "$JQ_ALL input | $1" "$OUT"; }

refuses() {
	local text=$1
	shift
	run 2 "$@"
	complains "$text"
	check "one line of error" test "$(wc -l <"$ERR")" -eq 1
}
