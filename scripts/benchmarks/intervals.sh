#!/usr/bin/env bash
# An hour of `stat -I 10`: a simulated record, with its one interval drawn out to 360,000.
# shellcheck source=scripts/benchmarks/lib.sh
source scripts/benchmarks/lib.sh

"$PMUAUDIT" stat --simulate westmere-ep -I 10 --format json -o - -- chase-remote |
	jq --indent 1 '.experiments[0] |= (.times = [range(360000) | (. + 1) / 100]
		| .counts |= (.[:5] | map(.series = [range(360000) | . * 7919 % 100000])))' \
		>"$SCRATCH/hour.json" || exit

figure 'size of an hour of intervals' "$(du -m "$SCRATCH/hour.json" | cut -f 1)" MiB
for format in text json csv tap junit markdown html; do
	for option in '' --anonymous; do
		report=("$PMUAUDIT" report "$SCRATCH/hour.json" --format "$format" ${option:+"$option"})
		target "an hour of intervals as $format $option" "$(median_seconds 1 "${report[@]}")" s '<=' 10
		target 'its peak memory' "$(peak_mib "${report[@]}")" MiB '<=' 256
	done
done
