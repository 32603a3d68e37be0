#!/usr/bin/env bash
# `run --cpu all` here, and from that an estimate for a server: TOPOLOGY names lstopo's XML of one,
# and is by default the shape of two EPYC 9555 with NPS4.
#
# The estimate is the audit of one CPU, plus the longest visit of each batch in the server's plan.
# An experiment of a visit is taken to cost what one of the audit does here, though it has a third of
# the repeats: that pays for slower remote memory and the registers. Each also waits 50 ms for an
# SMT sibling's ticks, and each visit has one more for its check of the counters. Memory is this
# run's, plus for every CPU of the widest batch that of a run of its largest chases, plus 64 KiB an
# experiment.
# The memory controllers' passes in the audit of one CPU cannot be timed here, and are left out.
# shellcheck source=scripts/benchmarks/lib.sh
. scripts/benchmarks/lib.sh

turin='pack:2 group:4 [numa] l3:2(size=32MB) l2:8(size=1MB) l1:1(size=48KB) core:1 pu:2'
native=(run --backend none --profile zen5)
EXPECT=3

one_seconds=$(median_seconds 3 "$PMUAUDIT" "${native[@]}") || exit
one_mib=$(peak_mib "$PMUAUDIT" "${native[@]}" --only chase-local,chase-llc) || exit
all_mib=$(peak_mib "$PMUAUDIT" "${native[@]}" --cpu all) || exit
target "run --cpu all, on these $(nproc) CPUs" "$(median_seconds 3 "$PMUAUDIT" "${native[@]}" --cpu all)" s '<=' 30
target "run --cpu all, on these $(nproc) CPUs" "$all_mib" MiB '<=' 1024

here=$("$PMUAUDIT" "${native[@]}" --list --format json | jq '[.experiments[] | select(.skipped == null)] | length')
"$PMUAUDIT" run --list --cpu all --profile zen5 --topology "${TOPOLOGY:-$turin}" --format json >"$SCRATCH/plan" || exit
read -r cpus batches seconds mib < <(jq -r --argjson each "$(ratio "$one_seconds" "$here")" \
	--argjson one "$one_mib" --argjson all "$all_mib" '
	(.visits | group_by(.batch) | map(group_by(.cpu))) as $batches |
	([.experiments[] | select(.skipped == null)] | length) as $audit |
	[.machine.cpus, ($batches | length),
	 (($audit + ($batches | map(map(length) | max + 1) | add)) * ($each + 0.05) * 10 | ceil) / 10,
	 ($all + ($batches | map(length) | max) * $one + (.visits | length) / 16 | ceil)] | @tsv' "$SCRATCH/plan")
target "estimate for $cpus CPUs, in $batches batches" "$seconds" s '<=' 30
target "estimate for $cpus CPUs, in $batches batches" "$mib" MiB '<=' 1024
