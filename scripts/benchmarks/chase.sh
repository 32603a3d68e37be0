#!/usr/bin/env bash
# `bench chase` against multichase: the same CPU, size, stride, window and page size, in turn.
# ROUNDS (default 7) narrows or lengthens it. It takes about five minutes.
source scripts/benchmarks/lib.sh

cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
chase=("$PMUAUDIT" bench chase --cpu "$cpu" --format json)
random_gib=(--size 1GiB --stride 64)

small=$(peak_mib "${chase[@]}" --size 2MiB)
large=$(peak_mib "${chase[@]}" "${random_gib[@]}")
# Runs differ by some hundred KiB; one bit for each link would be 2 MiB.
target 'random 1 GiB chain, memory beyond the buffer' \
	"$(awk -v a="$small" -v b="$large" 'BEGIN { d = (b - 1024) - (a - 2); if (a && b) printf "%.1f", d < 0 ? 0 : d }')" \
	MiB '<=' 1

if ! command -v multichase >/dev/null; then
	skipped 'chase' 'multichase is not on PATH'
	exit
fi

pages=small peer=(taskset -c "$cpu" multichase)
if huge_pages_on_offer; then pages=huge peer+=(-H); fi
chase+=(--pages "$pages")

# Both give their mean, over one second.
latency() {
	local what=$1 size=$2 stride=$3 window=$4 round
	rm -f "$SCRATCH"/*
	for ((round = 0; round < ${ROUNDS:-7}; round++)); do
		"${chase[@]}" --size "$size" --stride "$stride" --window "$window" |
			jq .spread.ns_per_load.mean >>"$SCRATCH/ours"
		"${peer[@]}" -m "$size" -s "$stride" -T "$window" -a -n 2 | tail -n 1 >>"$SCRATCH/peer"
	done
	figure "$what" "$(median_of ours)" "ns; multichase: $(median_of peer)"
	target "$what, to multichase" "$(median_ratio ours peer)" x within 0.05
}

# multichase announces its first sample as soon as the chain is built. -F 0 spares it a flush.
peer_setup_seconds() {
	local start=$EPOCHREALTIME
	script -qec "${peer[*]} -m 1g -s 64 -T 1g -F 0 -n 1 -v" /dev/null </dev/null |
		while read -r line; do [[ $line != samples* ]] || echo "$EPOCHREALTIME"; done |
		awk -v start="$start" '{ print $1 - start }'
}

latency 'chase, 16 KiB' 16k 128 16k
latency 'chase, 1 GiB, 256 KiB windows' 1g 256 256k
latency 'chase, 1 GiB, fully random' 1g 128 1g

for chains in 2 4 6 8 10; do
	rm -f "$SCRATCH"/*
	for ((round = 0; round < ${ROUNDS:-7}; round++)); do
		"${chase[@]}" --size 256m --stride 256 --window 256m --chains $chains |
			jq .spread.ns_per_load.mean >>"$SCRATCH/ours"
		"${peer[@]}" -m 256m -s 256 -T 256m -c parallel$chains -a -n 2 | tail -n 1 >>"$SCRATCH/peer"
	done
	figure "$chains chases" "$(median_of ours)" "ns a load; multichase: $(median_of peer)"
	target "$chains chases, to multichase" "$(median_ratio ours peer)" x '<=' 1
done

rm -f "$SCRATCH"/*
for ((round = 0; round < ${ROUNDS:-7}; round++)); do
	"${chase[@]}" "${random_gib[@]}" | jq .setup_s >>"$SCRATCH/ours"
	peer_setup_seconds >>"$SCRATCH/peer"
done
figure 'building a random 1 GiB chain' "$(median_of ours)" "s; multichase: $(median_of peer)"
target 'building it, times faster than multichase' "$(median_ratio peer ours)" x '>=' 8
