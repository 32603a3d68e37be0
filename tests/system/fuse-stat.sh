#!/usr/bin/env bash
# stat on its msr path, against a mock of the devices: however it ends, the registers are back.
# shellcheck disable=SC2016
source tests/fuse/lib.sh

STAT=(stat "${PROFILE[@]}" --backend msr -e llc_misses)

idle_server
run 6 "${STAT[@]}" -- sh -c 'cat /dev/cpu/registers; ls -l /proc/$$/fd; exit 6'
says 0x41412e
never_says /msr
never_says /run/pmuaudit
complains 'The NMI watchdog was paused'
check 'everything is back' as_it_began

idle_server
run 127 "${STAT[@]}" -a -- "$SCRATCH/absent"
check 'registers had been written' test "$(writes)" -gt 0
check 'everything is back' as_it_began

# Whatever a program with regions does.
cc -I. -pthread -o "$SCRATCH/regions" tests/data/regions.c
idle_server
run 139 "${STAT[@]}" --prefetch off --format json -o - -- "$SCRATCH/regions" begin=a end=a rubbish=88 begin=b raise=11
json '.machine.prefetch == "off" and .experiments[1].counts[0].status == "counted" and .experiments[3].marks.left_open'
check 'everything is back' as_it_began

# The whole process group, as Ctrl-C does.
idle_server
setsid --wait "$PMUAUDIT" "${STAT[@]}" --format json -o "$OUT" -- sh -c 'kill -INT 0; sleep 60' 2>"$ERR"
json '.experiments[0] | .interrupted and .exit_status == 130 and .counts[0].value > 0'
check 'everything is back' as_it_began

idle_server
run 137 "${STAT[@]}" -- sh -c 'kill -KILL $PPID' 2>/dev/null
check 'the kill leaves registers changed' test -n "$(cat /dev/cpu/registers)"
run 0 restore
check 'everything is back' as_it_began

idle_server 'poke 0 0x188 0x53412e'
run 3 "${STAT[@]}" -a -- touch "$SCRATCH/ran"
complains 'CPU 0 has a counter in use'
check 'the command did not run' test ! -e "$SCRATCH/ran"
check 'the owner keeps its select' test "$(cat /dev/cpu/registers)" = '0 0x188 0x53412e'
run 0 "${STAT[@]}" -a --force true
complains '--force'
check 'the owner keeps its select' test "$(cat /dev/cpu/registers)" = '0 0x188 0x53412e'

# Firmware's fixed counters run on while the command does.
idle_server 'set 0x38d 0x300'
run 0 "${STAT[@]}" cat /dev/cpu/registers
says '0x38d 0x302'
says '0x38f 0x500000001'
check 'everything is back' as_it_began

# One CPU's registers say nothing of a command that has gone to another.
read -r here there _ < <(for cpu in $(seq 0 63); do taskset -c "$cpu" echo "$cpu"; done 2>/dev/null | xargs)
if [[ -z $there ]]; then
	skip 'a command can leave its CPU only where there are two'
	exit
fi
pinned() {
	idle_server
	run 0 "${STAT[@]}" --cpu "$here" --format json -o - -- "${@:2}"
	json "[.experiments[0].counts[0].status, any(.findings[]; .cause == \"placement\")] == $1"
	check 'everything is back' as_it_began
}
pinned '["counted", false]' sh -c 'for i in 1 2 3 4 5 6 7 8; do sleep 0.02 & done; taskset -c "$0" true; wait' "$here"
pinned '["not-counted", true]' taskset -c "$there" true
pinned '["not-counted", true]' sh -c 'taskset -c "$0" sleep 0.3; true' "$there"
if "$PMUAUDIT" stat -e page-faults true 2>"$ERR"; then
	pinned '["not-counted", true]' sh -c 'taskset -c "$0" true; true' "$there"
	pinned '["not-counted", true]' taskset -c "$there" taskset -c "$here" true
else
	skip 'only perf sees a short absence'
fi
