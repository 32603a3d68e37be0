#!/usr/bin/env bash
# How explain takes its input: pasted, damaged, too large, or straight from perf.
source tests/lib.sh

fixtures=tests/fixtures/explain
input=$SCRATCH/input

given() { printf '%b\n' "$1" >"$input"; }
reads() { run "$1" explain --format json "$input" "${@:2}"; }
totals() { json ".experiments[0].totals == $1"; }
notes() { json "any(.notes[]; contains(\"$1\"))"; }

totals_of() { "$PMUAUDIT" explain --format json | jq -ce '[.experiments[].totals, .verdict]'; }
pastes_alike() {
	local clean
	clean=$(totals_of <"$1")
	[[ $clean == *:* &&
		$(sed '1s/^/\xef\xbb\xbf/; s/$/\r/' "$1" | totals_of) == "$clean" &&
		$(sed 's/^/> /' "$1" | tr -s ' ' | totals_of) == "$clean" &&
		$(iconv -t UTF-16 "$1" | totals_of) == "$clean" &&
		$(sed '1s/^/\xef\xbb\xbf/' "$1" | tr '\n' '\r' | iconv -f UTF-8 -t UTF-16BE | totals_of) == "$clean" &&
		$(printf 'Here is run 3:\nSize: 4096\n%s\nThanks, 2 more to come' "$(<"$1")" | totals_of) == "$clean" ]]
}
for fixture in "$fixtures"/*; do check "$fixture as pasted" pastes_alike "$fixture"; done

given '1. LLC_MISSES -> 600k\nLOCAL_DRAM=200000, REMOTE_DRAM=0 (one socket)'
reads 0
totals '{"llc_misses": 600000, "read.local_dram": 200000, "read.remote_dram": 0}'
given '1,000123456,1000,,cache-misses,1000123,100,00,,\n2,000123456,50,,cache-misses,1000123,100,00,,'
reads 3
totals '{"llc_misses": 1050}'
given '"Event","Counter","Core 0","",""\n"L2_LINES_IN_ALL","PMC0","4000","",""'
reads 3
totals '{"l2.lines_in": 4000}'

given 'ＬＬＣ_misses：１２３４５'
reads 3
totals '{"llc_misses": 12345}'
given 'Socket 0 IMC reads 10\nSocket 1 imc Reads 20\nSocket 2 IMC_READS 30\nSocket 2 imc.reads 31'
reads 3
totals '{"imc.reads": 60}'

# Numbers that could be read in two ways.
given 'LLC_MISSES 1.234\nLLC_REFERENCES 5,678'
refuses 'line 1 is ambiguous' explain "$input"
given '1.024 MiB uncore_imc/cas_count_read/'
refuses 'line 1 is ambiguous' explain "$input"
given '1.024 MiB uncore_imc/cas_count_read/\n0,50 MiB uncore_imc/cas_count_write/'
reads 3
totals '{"imc.reads": 16777216, "imc.writes": 8192}'
given 'LLC_MISSES 600.000'
reads 3
totals '{"llc_misses": 600000}'
notes 'line 1: the '"'.'"

# Nothing is dropped in silence.
given 'LLC_MISSES 5000\nLLC_REFERENCES 9OOO\nwidgets 12'
reads 3
totals '{"llc_misses": 5000}'
json '.notes == ["input: not understood, and so in no total: line 2, \"LLC_REFERENCES 9OOO\"; line 3, \"widgets 12\"."]'
given " Performance counter stats for 'a':\n5,000 cache-misses\n12,34,5 cache-references"
reads 3
json '.experiments[0].unread_lines == 1'
given 'Hardware Event Type Hardware Event Count Hardware Event Sample Count Events Per Sample
LONGEST_LAT_CACHE.MISS 700021 7 100003\nLONGEST_LAT_CACHE.REFERENCE 1 400 042 14 100003'
reads 3
totals '{"llc_misses": 700021}'
notes 'no total: line 3'
given "Performance counter stats for 'a':\n5000 LLC_MISSES\n6000 LLC_MISSES"
reads 3
totals '{"llc_misses": 5000}'
notes 'line 3 gives LLC_MISSES again'

# Formats.
given ' CORE  IPC  MISSES\n 1  0.50  900k'
refuses 'likwid, vtune, pcm-numa' explain "$input"
given 'widgets 12'
refuses 'no counts in a known format' explain "$input"
reads 3 --from plain
json '.experiments[0].counts[0] | .event == "widgets" and .value == 12'
refuses 'no counts in the format likwid' explain --from likwid "$input"
refuses 'perf-csv' explain --from pqos "$input"
refuses '2>&1' explain </dev/null
refuses 'cannot open' explain "$SCRATCH/absent"
refuses 'Is a directory' explain "$SCRATCH"

# Limits.
refuses 'is binary' explain "$PMUAUDIT"
refuses 'is binary' explain < <(echo 'LLC_MISSES 1' | iconv -t UTF-16LE)
truncate -s 1025M "$input"
refuses 'limit of 1 GiB' explain "$input"
refuses 'line 2 is longer than the limit of 1 MiB' explain < <(echo 'LLC_MISSES 1' && yes | tr -d '\n')
seq -f '1 cpu/event=%.0f/' 2001 >"$input"
refuses 'limit of 2000 events' explain "$input"
seq -f 'CPU%.0f 1 cache-misses' 100001 >"$input"
refuses 'limit of 100000' explain "$input"

# A name stays text.
is_printable() { ! LC_ALL=C grep -aqP '[\x00-\x09\x0b-\x1f\x7f]|\xc2[\x80-\x9f]' "$OUT" "$ERR"; }
hostile=$SCRATCH/$'a\e]0;title\a'
printf 'CPU name: Intel\e[2J\n12 LLC_MISSES\e]0;x\a\xc2\x9b\nLLC_REFERENCES \e[1A?\n' >"$hostile"
run 3 explain -v "$hostile"
says 'LLC_MISSES?]0;x'
check 'no control character is printed' is_printable
refuses 'no counts' explain --from likwid "$hostile"
check 'nor in an error' is_printable

# Each layout of the installed perf gives the page faults that awk finds in it.
faults_agree() {
	local expected
	perf stat --no-big-num "$@" -e page-faults,task-clock -o "$input" -- sleep 0.05 || return
	expected=$(grep page-faults "$input" | sed -E 's/\.0+", "unit.*/ page-faults/; s/[^0-9]*page-faults.*//' |
		grep -oE '[0-9]+$' | awk '{ sum += $1 } END { print sum }')
	"$PMUAUDIT" explain --format json "$input" >"$OUT"
	jq -e ".notes == [] and .experiments[0].events[0].value == $expected and $expected > 0" "$OUT"
}
if ! LC_ALL=C perf stat -e page-faults -o "$input" -- true 2>/dev/null; then
	skip 'perf stat does not run here'
	exit
fi
export LC_ALL=C
layouts=('' '-x,' '-x; -r2' '-r2' '-I1000' '-x| -I1000')
perf stat -j -o "$input" -- true 2>/dev/null && layouts+=('-j' '-j -I1000')
for layout in "${layouts[@]}"; do
	read -ra options <<<"$layout"
	check "perf stat $layout" faults_agree "${options[@]}"
done
