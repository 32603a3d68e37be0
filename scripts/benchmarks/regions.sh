#!/usr/bin/env bash
# An empty region: outside stat, and inside it beside an enable and a disable through perf's --control.
. scripts/benchmarks/lib.sh

EVENTS=page-faults,task-clock
PROGRAM=$SCRATCH/program
cc -I. -O2 -pthread -o "$PROGRAM" tests/data/regions.c || exit

for _ in {1..5}; do "$PROGRAM" time-marks=100000000; done >"$SCRATCH/outside"
target 'an empty region outside stat' "$(median_of outside)" ns '<=' 10

if ! perf stat -e $EVENTS -- true 2>/dev/null; then
	skipped 'an empty region beside perf --control' 'perf is missing, or may not count here'
	exit
fi

mkfifo "$SCRATCH"/{ctl,ack}
exec 8<>"$SCRATCH/ctl" 9<>"$SCRATCH/ack"
for ((round = 0; round < ${ROUNDS:-9}; round++)); do
	"$PMUAUDIT" stat -e $EVENTS -- "$PROGRAM" time-marks=5000 >>"$SCRATCH/ours"
	perf stat -e $EVENTS -D -1 --control fd:8,9 -- "$PROGRAM" time-control=5000 >>"$SCRATCH/theirs"
done 2>/dev/null
figure 'an empty region inside stat' "$(median_of ours)" ns
figure "perf's enable and disable" "$(median_of theirs)" ns
target 'empty region / perf --control' "$(median_ratio ours theirs)" x '<=' 1
