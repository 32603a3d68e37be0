#!/usr/bin/env bash
# stat's regions, --control, -D, -p, --expect and --prefetch.
# shellcheck disable=SC2016
. tests/lib.sh

PROGRAM=$SCRATCH/program
JSON=(--format json -o -)
STRICT=(-Wall -Wextra -Wshadow -Wconversion -pedantic -Werror -fsyntax-only -include include/pmuaudit.h)
check 'the header is strict C' cc -std=c99 "${STRICT[@]}" -x c /dev/null
check 'the header is strict C++' clang++ -std=c++11 -Wold-style-cast "${STRICT[@]}" -x c++ /dev/null
check 'a C program builds' cc -I. -O1 -pthread -o "$PROGRAM" tests/data/regions.c
check 'a C++ program builds' clang++ -I. -pthread -o "$PROGRAM++" -x c++ tests/data/regions.c
check 'outside stat it does nothing' test -z "$("$PROGRAM" begin=a end=a=1 threads=b reuse 2>&1)"
check 'nor once stat has gone' env PMUAUDIT_REGIONS=gone "$PROGRAM" begin=a end=a=1 reuse

# A simulated machine runs each of several experiments as a region.
MODEL=(stat --simulate skylake-sp "${JSON[@]}")
results() { json "[.findings[] | select(.experiment == \"$1\" and (.text | test(\"the true\"))) | .result] $2"; }
for backend in msr perf; do
	run 0 "${MODEL[@]}" --backend $backend --rerun -- chase-local chase-remote
	json '[.experiments[].name] == ["program", "chase-local", "chase-remote"]'
	json '.experiments[1] | .totals["read.local_dram"] / .accesses | . > 0.98 and . < 1.03'
	json '.experiments[1:] | map(.totals["read.remote_dram"] / .accesses | round) == [0, 1]'
	json 'all(.experiments[1:][]; .sums != []) and .verdict != "fail"'
	results chase-local '| any(. == "pass")'
	for fault in llc_misses@0x2e,0x41,0.3 load.local_dram@0xd3,0x01,2; do
		run 0 "${MODEL[@]}" --backend $backend -e "${fault%@*}" --fault "scale:${fault#*@}" -- chase-local chase-remote
		results chase-local '== ["fail"]'
	done
	run 0 "${MODEL[@]}" --backend $backend -e llc_misses --expect 1e6 chase-local
	results program '== ["fail"]'
done

# What real regions are excused, and the faults that this must not hide.
run 0 "${MODEL[@]}" -e read.local_dram --cpu 0 -- chase-local chase-remote
cp "$OUT" "$SCRATCH/saved.json"
judged() {
	jq ".experiments[1] |= (.marks.flushed = false | .accesses = $1 | .counts[0].value = $2 |
		.totals[] = $2 | ${4:-.})" "$SCRATCH/saved.json" >"$SCRATCH/edited.json"
	"$PMUAUDIT" explain "$SCRATCH/edited.json" --format json >"$OUT"
	results chase-local "== [\"$3\"]"
}
judged 1e5 0 skip
judged 1e7 0 fail
judged 1e7 2e7 fail
judged 1e7 2e7 known '.marks.overlapped = true'
judged 1e4 2e4 known '.marks.calls = 1000'

run 0 stat --simulate skylake-sp "${JSON[@]}" -e read.local_dram --prefetch on stream-load
prefetched=$(jq '.experiments[0].counts[0].value' "$OUT")
for reach in --cpu=0 -a; do
	run 0 stat --simulate skylake-sp "${JSON[@]}" -e read.local_dram --prefetch off $reach stream-load
	json ".machine.prefetch == \"off\" and .experiments[0].counts[0].value > 2 * $prefetched"
done

refuses 'only the msr backend' stat --prefetch off --backend perf true
refuses "bad --expect '0'" stat --expect 0 true
refuses "bad --delay '-2'" stat -D -2 true
refuses 'No such process' stat -p 2000000000
refuses 'leave out -a' stat -a -p 1
refuses 'fifo:CTL' stat --control ctl true
refuses 'no open descriptor' stat --control fd:77 true
refuses 'not a pipe' stat --control "fifo:$SCRATCH/saved.json" true

if ! "$PMUAUDIT" stat -e page-faults true 2>"$ERR"; then
	skip 'perf_event_open is not allowed here'
	exit
fi

FAULTS=(stat -e page-faults "${JSON[@]}")
marked() { run 0 "${FAULTS[@]}" -- "$PROGRAM" "$@"; }
entry() { json ".experiments[] | select(.name == \"$1\") | .faults = .counts[0].value | $2"; }
about() { entry "$1" ".faults >= $2 and .faults <= $2 + ${3:-10}"; }
tells() { json "[.notes[], .findings[].text] | any(contains(\"$1\"))"; }

for program in "$PROGRAM" "$PROGRAM++"; do
	run 0 "${FAULTS[@]}" -- "$program" begin=first touch=25600 end=first begin=second end=second touch=1000
	about first 25600
	about second 0 0
	about program 26600 500
done
cp "$OUT" "$SCRATCH/saved.json"
"$PMUAUDIT" explain "$SCRATCH/saved.json" --format json >"$OUT"
check 'its record is judged again to the same' diff <(jq -S . "$SCRATCH/saved.json") <(jq -S . "$OUT")

marked begin=outer touch=100 begin=inner touch=200 begin=outer end=outer=5 end=inner end=outer=7 \
	touch=400 begin=inner touch=50 end=inner=3
about outer 300
about inner 250
entry outer '.accesses == 12 and .marks.calls == 2 and (.marks.overlapped | not)'
entry inner '.accesses == 3 and .marks.partial'

marked threads=t children=c reuse
about t 2000 100
entry t '.accesses == 200 and .marks.calls == 200'
about c 2500 1000
entry c '.accesses == 250 and .marks.calls == 250'
entry reused '.marks.calls == 1'
marked begin=all threads=t end=all
entry t '.marks.overlapped'

run 137 "${FAULTS[@]}" -- "$PROGRAM" end=never=9 begin=open end=open=9 begin=open touch=300 raise=9
about open 300
entry open '.marks.left_open and .accesses == 0'
entry never '.counts[0].status == "not-counted" and .accesses == 0'
tells 'left open'
tells 'had not begun'

marked begin=program end=program=-1 begin= "begin=$(printf 'x%.0s' {1..64})" names=300
entry 'program (region)' '.accesses == 0'
json '.experiments | length == 257'
tells '1 to 63 bytes'
tells 'first 256 regions'
for size in 1 88 4096; do
	marked rubbish=$size begin=after touch=100 end=after
	about after 100
done
tells 'were lost'
run 0 stat -e page-faults -- "$PROGRAM" $'begin=\e[2J\xff' $'end=\e[2J\xff'
check 'a name stays text' lacks "$ERR" $'\e'
complains 'Region '

mkfifo "$SCRATCH"/{ctl,ack}
exec 8<>"$SCRATCH/ctl" 9<>"$SCRATCH/ack"
for how in fd:8,9 "fifo:$SCRATCH/ctl,$SCRATCH/ack"; do
	run 0 "${FAULTS[@]}" -D -1 --control "$how" -- "$PROGRAM" touch=1000 $'control=enable\n' touch=300 \
		$'control=ping\n' control=disable begin=r touch=1000 end=r $'control=enable\n' touch=20 $'control=disable\n'
	about program 320
	about r 1000
done
run 0 "${FAULTS[@]}" --control fd:8,9 -- sh -c 'yes enable | head -n 50000 >&8'
run 0 "${FAULTS[@]}" -D 700 -- "$PROGRAM" touch=100 sleep=1400 touch=3000
about program 3000 50
run 0 "${FAULTS[@]}" -D 60000 true
entry program '.counts[0].status == "not-counted"'
tells 'never enabled'

exec 7< <(exec "$PROGRAM" touch=1000 "late=$SCRATCH/go" sleep=500)
pid=$!
read -r _ <&7
(($(nproc) == 1)) || refuses 'is not pinned' "${FAULTS[@]}" -p $pid --cpu 0
run 0 "${FAULTS[@]}" -p $pid -- sh -c 'touch "$0"; while [ "$(ls "/proc/$1/task" | wc -l)" -gt 1 ]; do sleep 0.02; done' \
	"$SCRATCH/go" $pid
about program 5000 50
sleep 1 &
run 0 stat -e task-clock -p $!
complains "Process $!: "
