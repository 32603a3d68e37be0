# shellcheck shell=bash
# What every benchmark sources. It runs from the top of the tree, and exits 1 if it missed a target.
#
#   median_seconds 5 COMMAND...            median wall time of that many runs
#   peak_mib COMMAND...                    peak resident memory of one run
#   median 3 1 2 / ratio 6 4               2 / 1.500
#   median_of a / median_ratio a b         of the lines of $SCRATCH/a; of each over its line in b
#   target 'audit' 3.2 s '<=' 5            one line: figure, target, met or MISSED ('<=' or '>=')
#   target 'latency' 1.01 x within 0.05    the same, for a ratio that should be 1
#   figure 'peer' 7.1 GB/s                 a line with no target
#   skipped 'peer' 'not on PATH'
#
# A timed command's output is dropped. It must exit with $EXPECT (default 0), or it gives no figure
# and its target is missed: EXPECT=3 median_seconds 3 "$PMUAUDIT" run --backend none
set -uo pipefail
export LC_ALL=C

BUILD=$(realpath "${BUILD:-build}")
# shellcheck disable=SC2034
PMUAUDIT=$BUILD/pmuaudit
SCRATCH=$(mktemp -d)
missed=0

finish() {
	local status=$?
	rm -rf "$SCRATCH"
	exit $((status ? status : missed > 0))
}
trap finish EXIT

median() {
	[[ $# -gt 0 ]] || return 1
	printf '%s\n' "$@" | sort -g |
		awk '{ v[NR] = $1 } END { print (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

ratio() { awk -v a="$1" -v b="$2" 'BEGIN { if (a == "" || b + 0 == 0) exit 1; printf "%.3f\n", a / b }'; }

median_of() {
	local values
	mapfile -t values <"$SCRATCH/$1"
	median "${values[@]}" | awk '{ printf "%.4g\n", $1 }'
}

median_ratio() {
	paste "$SCRATCH/$1" "$SCRATCH/$2" | awk 'NF == 2 && $2 > 0 { print $1 / $2 }' >"$SCRATCH/ratios"
	median_of ratios
}

quietly() {
	"$@" >/dev/null 2>"$SCRATCH/stderr"
	local status=$?
	[[ $status -eq ${EXPECT:-0} ]] && return
	echo "$* exited $status: $(head -n 1 "$SCRATCH/stderr")" >&2
	return 1
}

median_seconds() {
	local runs=$1 start micros=()
	shift
	while ((runs-- > 0)); do
		start=${EPOCHREALTIME/./}
		quietly "$@" || return
		micros+=($((${EPOCHREALTIME/./} - start)))
	done
	awk -v micros="$(median "${micros[@]}")" 'BEGIN { printf "%.4f\n", micros / 1e6 }'
}

peak_mib() {
	quietly /usr/bin/time -f %M -o "$SCRATCH/peak" "$@" || return
	awk '{ kib = $1 } END { printf "%.1f\n", kib / 1024 }' "$SCRATCH/peak"
}

# Where they are not, multichase's and multiload's -H would change the system's settings to get them.
huge_pages_on_offer() {
	[[ $(cat /sys/kernel/mm/transparent_hugepage/{enabled,defrag} |
		grep -cE '\[(always|madvise|defer\+madvise)\]') -eq 2 ]]
}

figure() { printf '%-46s %9s %s\n' "$1" "$2" "$3"; }
skipped() { printf '%-46s skipped: %s\n' "$1" "$2"; }

target() {
	local what=$1 value=$2 unit=$3 relation=$4 bound=$5 outcome=met
	if ! awk -v v="$value" -v r="$relation" -v b="$bound" 'BEGIN {
		exit !(v ~ /^[0-9]/ && (r == "<=" && v <= b || r == ">=" && v >= b ||
			r == "within" && v >= 1 - b && v <= 1 + b)) }'; then
		outcome=MISSED
		missed=$((missed + 1))
	fi
	printf '%-46s %9s %-5s target %-12s %s\n' "$what" "${value:-failed}" "$unit" \
		"$relation $bound" "$outcome"
}
