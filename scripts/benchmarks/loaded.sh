#!/usr/bin/env bash
# `bench chase --load` against multiload, at the bandwidth that multiload's streams drew.
source scripts/benchmarks/lib.sh

target 'the whole curve' "$(median_seconds 1 "$PMUAUDIT" bench chase --load)" s '<=' 10

if ! command -v multiload >/dev/null; then
	skipped 'loaded latency' 'multiload is not on PATH'
	exit
fi

pages=small peer=(multiload)
if huge_pages_on_offer; then pages=huge peer+=(-H); fi

# The curve's mean latency at $gb, between its two neighbours; past its end, at its last point.
# shellcheck disable=SC2016
at_bandwidth='[.curve[] | [.load_gb_per_s // 0, .spread.ns_per_load.mean]] | sort |
	(map(select(.[0] <= $gb)) | last) as $low | (map(select(.[0] > $gb)) | first) as $high |
	if $high then $low[1] + ($high[1] - $low[1]) * ($gb - $low[0]) / ($high[0] - $low[0])
	else $low[1] end'

for ((round = 0; round < ${ROUNDS:-7}; round++)); do
	read -r ns gb < <("${peer[@]}" -c chaseload -l stream-sum -t "$(nproc)" -m 256m -s 256 -T 256m -a -n 2 |
		awk -F , 'END { print $4 + 0, $9 * 1048576 / 1e9 }')
	echo "$ns" >>"$SCRATCH/peer"
	echo "$gb" >>"$SCRATCH/bandwidth"
	"$PMUAUDIT" bench chase --load --size 256m --stride 256 --pages "$pages" --format json |
		jq --argjson gb "$gb" "$at_bandwidth" >>"$SCRATCH/ours"
done
figure "latency at $(median_of bandwidth) GB/s" "$(median_of ours)" "ns; multiload: $(median_of peer)"
target 'latency under load, to multiload' "$(median_ratio ours peer)" x within 0.1
