#!/usr/bin/env bash
# stat on real processes, with the kernel's software events.
# shellcheck disable=SC2016
. tests/lib.sh

RECORD=$SCRATCH/record.json
FAULTS=(stat -e page-faults)
record() { check "record: $1" jq -e "$JQ_ALL .experiments[0] + {notes} | $1" "$RECORD"; }
saved() { run "$1" stat --format json -o "$RECORD" "${@:2}"; }

refuses 'no command given' stat
refuses 'add -a' stat --per-cpu true
refuses 'exclude each other' stat -a --per-cpu --per-socket true
refuses 'apply to a command' stat -a --rerun
refuses 'do not line up' stat --rerun -I 100 true
refuses "bad --interval '0'" stat -I 0 true
refuses 'names no event' stat -e , true
refuses 'leave out the braces' stat -e '{page-faults,task-clock}' true
refuses "unknown event 'page-fault5'" stat -e page-fault5 true
refuses 'longer than' stat -e "$(printf 'x%.0s' {1..200})" true
refuses 'node 999' "${FAULTS[@]}" --node 999 true
refuses 'CPU 99999' "${FAULTS[@]}" --cpu 99999 true
refuses 'missing' "${FAULTS[@]}" -o "$SCRATCH/missing/file" touch "$SCRATCH/ran"
check 'a refusal runs nothing' test ! -e "$SCRATCH/ran"

saved 7 --backend none -- sh -c 'exit 7'
record '.counts == [] and .seconds > 0 and .exit_status == 7'

if ! "$PMUAUDIT" "${FAULTS[@]}" true 2>"$ERR" && contains "$ERR" 'perf cannot count'; then
	skip 'perf_event_open is not allowed here'
	exit
fi

# dd's buffer is 25,600 small pages, but may be 50 huge ones.
TOUCH=(dd if=/dev/zero of=/dev/null bs=100M count=1 status=none)
saved 0 -e page-faults,task-clock -- "${TOUCH[@]}"
record '[.counts[] | [.event, .scope, .value > 50]] == [["page-faults", "task", true], ["task-clock", "task", true]]'
ours=$(jq '.experiments[0].counts[0].value' "$RECORD")
if theirs=$(perf stat -x , -e page-faults -- "${TOUCH[@]}" 2>&1) && [[ ${theirs%%,*} -gt 25600 ]]; then
	theirs=${theirs%%,*}
	check "$ours page faults are within 2% of perf's $theirs" test $((50 * (ours > theirs ? ours - theirs : theirs - ours))) -le "$theirs"
	saved 0 -e page-faults -- sh -c '"$@"; "$@"' sh "${TOUCH[@]}"
	record '.counts[0].value > 2 * 25600'
else
	skip 'perf stat is missing, may not count the kernel, or saw huge pages'
fi

run 5 "${FAULTS[@]}" sh -c 'cat; echo complaint >&2; exit 5' <<<'input'
check 'standard output is the child'"'"'s alone' test "$(cat "$OUT")" = input
complains complaint
complains 'task'
complains 'exit status 5'
run 0 "${FAULTS[@]}" echo -a --help
says '-a --help'
saved 139 -e page-faults -- sh -c 'ulimit -c 0; kill -SEGV $$'
record '.signal == 11 and .counts[0].value > 0'
run 127 "${FAULTS[@]}" -- "$SCRATCH/absent"
complains 'No such file'
run 126 "${FAULTS[@]}" -- "$RECORD"
complains 'Permission denied'

# The child finds nothing of ours: descriptors, signals, limits or affinity.
inheritance='ls /proc/self/fd; grep -E "^(SigBlk|SigIgn|Cpus_allowed):" /proc/self/status; ulimit -n'
(ulimit -Sn 200 && sh -c "$inheritance" >"$SCRATCH/expected" &&
	"$PMUAUDIT" "${FAULTS[@]}" sh -c "$inheritance" >"$OUT" 2>"$ERR")
check 'the child inherits what pmuaudit did' diff "$SCRATCH/expected" "$OUT"
check 'an ignored SIGCHLD does not hide the status' bash -c 'trap "" CHLD; exec "$@"' - "$PMUAUDIT" "${FAULTS[@]}" true

cpu=$(sed -n 's/^Cpus_allowed_list:.*[^0-9]//p' /proc/self/status)
run 0 "${FAULTS[@]}" --cpu "$cpu" grep Cpus_allowed_list /proc/self/status
check "it ran on CPU $cpu alone" grep -qE "^Cpus_allowed_list:\s+$cpu$" "$OUT"
if "$PMUAUDIT" "${FAULTS[@]}" --node 0 cat /proc/self/numa_maps >"$OUT" 2>"$ERR"; then
	says bind:0
else
	skip 'memory cannot be bound to node 0 here'
fi

saved 0 -e page-faults,task-clock -I 10 -- sleep 0.2
record '(.times | length) as $n | .times == (.times | sort) and
	all(.counts[]; (.series | length) == $n and (.series | add) == .value)'
run 0 report "$RECORD"
says 'time count scope event'
# The child waits for the first interval, so it must be shown while the child runs.
run 0 "${FAULTS[@]}" -I 10 timeout 60 sh -c 'until grep -q "task *page-faults" "$0"; do sleep 0.01; done' "$ERR"

# The kernel refuses to read an inherited group whole while a child is forking or exiting. The
# command forks until it has seen 1,000 intervals.
forks='until [ "$(grep -c "task *page-faults" "$0")" -ge 1000 ]; do : & : & (: & : & wait) & wait; done'
run 0 stat -e page-faults,minor-faults,task-clock -I 10 timeout 120 sh -c "$forks" "$ERR"
check 'no interval lost a count' lacks "$ERR" 'not counted'
saved 0 -e page-faults,minor-faults,major-faults,task-clock -I 10 -- \
	sh -c 'for i in $(seq 200); do : & : & (: & : & wait) & wait; done'
record '[.counts[].value] as [$all, $minor, $major, $ns] | $all > 1000 and $minor > 0.9 * $all and
	$minor + $major <= $all and $ns > 1e6 and all(.counts[]; (.series | add) == .value)'

for format in csv tap junit markdown html; do
	run 0 "${FAULTS[@]}" --format $format -o "$SCRATCH/report" true
	check "$format has the count" grep -q page-faults "$SCRATCH/report"
done

# interrupt SIGNAL EXIT SCRIPT: the script must create $0 once it is under way.
interrupt() {
	rm -f "$SCRATCH/ready" "$RECORD"
	env --default-signal=INT "$PMUAUDIT" "${FAULTS[@]}" --format json -o "$RECORD" \
		-- sh -c "$3" "$SCRATCH/ready" "$RECORD" 2>"$ERR" &
	until [[ -e $SCRATCH/ready ]] || ! kill -0 $! 2>/dev/null; do sleep 0.01; done
	kill "-$1" $!
	wait $! 2>/dev/null
	check "SIG$1 gives exit status $2" test $? -eq "$2"
	record '.interrupted and .counts[0].value > 0 and any(.notes[]; test("counts so far"))'
}
interrupt INT 130 ': >"$0"; exec sleep 60'
interrupt TERM 143 ': >"$0"; exec sleep 60'
interrupt INT 9 'trap "exit 9" INT; : >"$0"; while :; do sleep 0.01; done'
interrupt INT 4 'trap "" INT; : >"$0"; until [ -s "$1" ]; do sleep 0.01; done; exit 4'
record '.exit_status == null'

if [[ $EUID -ne 0 ]] || ! setpriv --reuid 65534 --clear-groups true; then
	skip 'sudo and -a need root'
	exit
fi
export SUDO_UID=65534 SUDO_GID=65534 SUDO_USER=nobody
saved 0 -e page-faults -- sh -c 'id -u; id -G; grep CapEff /proc/self/status; echo "$USER"'
says '65534 65534 CapEff: 0000000000000000 nobody'
record '.counts[0].value > 0 and any(.notes[]; test("ran as nobody"))'
run 0 "${FAULTS[@]}" --as-root id -u
check 'root stays root' test "$(cat "$OUT")" = 0
if [[ -u /bin/su ]] && grep -q 'NoNewPrivs:\s*0' /proc/self/status && [[ $(</proc/sys/fs/suid_dumpable) != 1 ]]; then
	saved 0 -e page-faults /bin/su --version
	record '.counts[0].status == "not-counted"'
else
	skip 'no set-user-ID program gains privileges here'
fi
SUDO_UID=4294967295 refuses 'do not name a user' "${FAULTS[@]}" id -u
unset SUDO_UID SUDO_GID SUDO_USER

if "$PMUAUDIT" "${FAULTS[@]}" -a true 2>"$ERR"; then
	complains 'all CPUs'
	complains 'not one program alone'
	saved 0 -a --per-cpu -e cpu-clock sleep 0.05
	record "(.counts | length) == $(getconf _NPROCESSORS_ONLN) and all(.counts[]; .scope == \"cpu\" and .value > 4e7)"
	: >"$ERR"
	"$PMUAUDIT" stat -a -e cpu-clock -I 10 2>"$ERR" &
	until [[ -s $ERR ]] || ! kill -0 $! 2>/dev/null; do sleep 0.01; done
	kill -TERM $!
	wait $!
	check 'without a command, a signal is the normal end' test $? -eq 0
	complains 'The whole system'
else
	skip 'whole CPUs cannot be counted here'
fi
