#!/usr/bin/env bash
# Two odd machines among 1,000 and among 10,000: whole simulated audits, linked to eight healthy seeds.
# shellcheck source=scripts/benchmarks/lib.sh
source scripts/benchmarks/lib.sh

audit() { "$PMUAUDIT" run --simulate westmere-ep --fault noise:0.01 --format json "$@"; }

for seed in {0..7}; do audit --seed "$((seed + 1))" -o "$SCRATCH/seed-$seed" || exit; done
audit --seed 9 --fault scale:0x2e,0x41,1.2 -o "$SCRATCH/faulty"
jq '(.experiments[].ns_per_access | numbers) *= 3' "$SCRATCH/seed-0" >"$SCRATCH/slow"
figure 'size of one record' "$(du -k --apparent-size "$SCRATCH/seed-0" | cut -f 1)" KiB

# Sets $seconds, $cpu and $mib, for the HTML page, which is the most work.
measure() {
	local rack=$SCRATCH/rack-$1 node named
	mkdir "$rack"
	for ((node = 1; node <= $1; node++)); do ln "$SCRATCH/seed-$((node % 8))" "$rack/n$node.json"; done
	ln -f "$SCRATCH/faulty" "$rack/n617.json"
	ln -f "$SCRATCH/slow" "$rack/n42.json"
	EXPECT=1 quietly /usr/bin/time -f '%e %M %U %S' -o "$SCRATCH/time" \
		"$PMUAUDIT" compare "$rack" -o "$SCRATCH/page.html" || exit
	read -r seconds mib cpu < <(awk 'END { print $1, $2 / 1024, $3 + $4 }' "$SCRATCH/time")
	named=$(grep -E 'class="cell (odd|fail)" title' "$SCRATCH/page.html" | grep -o 'n[0-9[][^/]*json' | xargs)
	if [[ $named != 'n42.json n617.json' ]]; then
		echo "compare named '$named' instead of n42.json and n617.json" >&2
		exit 1
	fi
	figure "CPU time for $1 records" "$cpu" s
}

measure 1000
target 'compare names the odd ones of 1,000' "$seconds" s '<=' 5
target 'its peak memory' "$mib" MiB '<=' 256
cpu_of_few=$cpu mib_of_few=$mib
measure 10000
target 'compare names the odd ones of 10,000' "$seconds" s '<=' 60
target 'its peak memory' "$mib" MiB '<=' 512
target 'CPU time for ten times the records' "$(ratio "$cpu" "$cpu_of_few")" x '<=' 12
target 'memory for ten times the records' "$(ratio "$mib" "$mib_of_few")" x '<=' 12
