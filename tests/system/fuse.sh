#!/usr/bin/env bash
# The unmodified program on its msr and msr-safe paths, against a mock of the devices.
source tests/fuse/lib.sh

killed_run() {
	mock 'signal 60 9'
	run 137 "${AUDIT[@]}" 2>/dev/null
	check 'the kill leaves registers changed' test -n "$(cat /dev/cpu/registers)"
}

# Counters that hold their settings and stay at zero are a failure, never a pass.
mock reset
run 1 run --format json
json '.origin == "measured" and .machine.backend == "msr"'
json '[.findings[] | [.result, .cause]] == [["fail", "dead-counter"]]'

# The watchdog holds fixed counter 1 until it is paused.
idle_server
run 0 doctor "${PROFILE[@]}"
says 'the msr backend pauses it'
says 'An audit can count here, through msr.'
check 'doctor writes no register' test "$(writes)" = 0
"$PMUAUDIT" "${AUDIT[@]}" >"$OUT" 2>"$ERR"
says 'The NMI watchdog was paused for the run'
says 'prefetchers off'
check 'the last line asks for a record' grep -q "no record from this CPU.*run --anonymous -o" <(tail -n 1 "$ERR")
check 'everything is back' as_it_began

idle_server 'set 0x188 0x53412e'
run 3 "${AUDIT[@]}"
says 'has a counter in use: IA32_PERFEVTSEL2 (MSR 0x188) is 0x53412e, probably set by perf'
run 3 doctor "${PROFILE[@]}"
says 'IA32_PERFEVTSEL2'
run 0 doctor "${PROFILE[@]}" --force
check 'nothing was written' test "$(writes)" = 0
check 'the watchdog runs again' as_it_began

idle_server 'drop 0x38d 0x2'
run 3 "${AUDIT[@]}" --format json
json 'any(.findings[]; .cause == "write-ignored" and (.text | test("MSR 0x38d")))'
check 'everything is back' as_it_began

# After SIGKILL, doctor sees through the dead run's counters, and the next run cleans up.
idle_server
killed_run
check 'the journal is private' test "$(stat -c %a /run/pmuaudit{,/journal} | xargs)" = '700 600'
run 0 doctor "${PROFILE[@]}"
says 'a killed run left one'
"$PMUAUDIT" "${AUDIT[@]}" >"$OUT" 2>"$ERR"
says 'An earlier run did not clean up: restored'
check 'everything is back' as_it_began

idle_server
killed_run
sed -i '/msr 0x00000309/s/found 0x0/found 0x1/' /run/pmuaudit/journal
before=$(writes)
run 3 run
says 'is damaged'
run 3 doctor
run 3 restore
complains '--salvage'
check 'a damaged journal writes nothing' test "$(writes)" = "$before"
run 0 restore --salvage
check 'only the damaged line is lost' test "$(cut -d ' ' -f 2 /dev/cpu/registers)" = 0x309

# The command of `stat` inherits neither a device nor the lock, and may outlive it.
idle_server
run 0 stat "${PROFILE[@]}" --backend msr -a -e llc_misses,read.any_miss -- ls -l /proc/self/fd/
never_says '/dev/cpu'
never_says '/run/pmuaudit'
check 'everything is back' as_it_began
# shellcheck disable=SC2016 # for the command's own shell
run 137 stat --backend msr -a -e llc_misses -- sh -c 'kill -9 $PPID; sleep 5' 2>/dev/null
check 'every CPU is left counting' test "$(grep -c 0x38f /dev/cpu/registers)" = "$(getconf _NPROCESSORS_ONLN)"
run 0 restore
check 'everything is back' as_it_began

# Ctrl-Z gives everything back. What passed before it must not make the whole run pass.
idle_server "signal 110 $(kill -l TSTP)" # in the second experiment
"$PMUAUDIT" "${AUDIT[@]}" --only chase-l2,chase-llc >"$OUT" 2>"$ERR" &
while kill -0 $! 2>/dev/null; do
	! grep -qs '^State:.T' /proc/$!/status || kill -CONT $!
	sleep 0.1
done
wait $!
check 'a suspended run could not test' test $? = 3
says 'the run was suspended'
check 'everything is back' as_it_began

# The time runs out while the counters are programmed; then the alarm for a run that is stuck.
idle_server "signal 110 $(kill -l STOP)"
"$PMUAUDIT" "${AUDIT[@]}" --only chase-l2,chase-llc --timeout 4 --format json >"$OUT" 2>"$ERR" &
while grep -qs '^State:.[^TZ]' /proc/$!/status; do sleep 0.1; done
sleep 4
kill -CONT $!
wait $!
check 'a run out of time could not test' test $? = 3
json 'any(.findings[]; .cause == "timeout" and .experiment == "chase-llc")'
check 'everything is back' as_it_began
idle_server "signal 60 $(kill -l ALRM)"
run 3 "${AUDIT[@]}" --timeout 100
complains 'stuck past its --timeout'
check 'everything is back' as_it_began

# The kernel refuses a user namespace inside a chroot, and some containers do too.
can_drop_root() { unshare --map-user=1000 --map-group=1000 true 2>/dev/null; }

# A stopped run still has the lock.
idle_server 'signal 60 19'
"$PMUAUDIT" "${AUDIT[@]}" >/dev/null 2>&1 &
first=$!
while grep -qs '^State:.[^TZ]' /proc/$first/status; do sleep 0.1; done
run 3 run
says "another pmuaudit is using the registers (process $first)"
run 3 restore
run 3 doctor
mkdir -m 700 /run/user
export XDG_RUNTIME_DIR=/run/user
if can_drop_root; then
	AS_USER=1 run 3 "${AUDIT[@]}"
	says 'another pmuaudit is using the registers'
fi
kill -CONT $first
wait $first
check 'everything is back' as_it_began

if ! can_drop_root; then
	skip_unless_ci 'msr-safe without root: it needs a user namespace'
	exit 0
fi

# Without root: msr-safe, with exactly the entries that doctor asks for.
run 0 doctor --allowlist
mapfile -t allowlist < <(awk '/^0x/ { print "allow", $1, $2 }' "$OUT")
safe_server() {
	idle_server "${allowlist[@]}" "$@"
	echo 0 >/dev/cpu/watchdog
	mock 'refuse 13'
}
is_back() { test -z "$(cat /dev/cpu/registers; find /run -name journal)"; }
export AS_USER=1

safe_server
run 0 doctor "${PROFILE[@]}"
says 'through msr-safe'
never_says 'problem'
"$PMUAUDIT" "${AUDIT[@]}" --format json >"$OUT" 2>"$ERR"
json '.machine | .backend == "msr-safe" and .prefetch == "off"'
check 'everything is back' is_back
mock 'signal 60 9'
run 137 "${AUDIT[@]}" 2>/dev/null
check "the journal is in the user's directory" test -s /run/user/pmuaudit/journal
run 0 restore
check 'everything is back' is_back

safe_server 'allow 0x186 0xffff'
run 3 "${AUDIT[@]}"
says "msr-safe's write mask may be too narrow"
check 'everything is back' is_back

safe_server 'allow 0x1a4 0'
"$PMUAUDIT" "${AUDIT[@]}" >"$OUT" 2>"$ERR"
says 'The prefetchers were left as they are'

idle_server "${allowlist[@]}" 'refuse 13'
run 3 "${AUDIT[@]}"
says 'the NMI watchdog holds a counter and cannot be paused'
run 3 doctor --backend msr
says 'sysctl kernel.nmi_watchdog=0'
"$PMUAUDIT" run --only chase-l1 --repeat 1 >"$OUT" 2>"$ERR"
check 'auto turns to perf' grep -qE 'through perf|for perf' <(tr -s '[:space:]' ' ' <"$OUT")
check 'nothing was written' test "$(writes)" = 0
