#!/usr/bin/env bash
# --quiet, --timeout and a stored verdict, and what `fleet` refuses before it asks Slurm.
source tests/lib.sh

SIM=(--simulate westmere-ep --only chase-local)
one_line() { check 'one line in all' test "$(cat "$OUT" "$ERR" | wc -l)" = 1; }

run 0 run "${SIM[@]}" -q -o "$SCRATCH/0.json"
one_line
says 'PASS, nothing that was checked failed (simulated)'
run 1 run "${SIM[@]}" -q --fault scale:0x2e,0x41,1.2 -o "$SCRATCH/1.json"
one_line
says 'chase-local: LLC_MISSES counts too many'
run 3 run "${SIM[@]}" -q --backend none -o "$SCRATCH/3.json"
one_line
says 'UNTESTED, could not test (simulated): --backend none'
for code in 0 1 3; do
	run $code report --exit-code --quiet "$SCRATCH/$code.json"
	one_line
done
refuses 'add --output FILE' run "${SIM[@]}" -q --format json

# Running out of time is neither a pass nor a regression.
for backend in msr perf; do
	run 3 run "${SIM[@]}" --backend $backend --timeout 0.000001 --format json --baseline "$SCRATCH/0.json"
	json 'any(.findings[]; .cause == "timeout") and all(.findings[]; .result != "fail")'
done
run 3 run "${SIM[@]}" --timeout 0.000001 --allow timeout
run 1 run "${SIM[@]}" --timeout 1000 --fault scale:0x2e,0x41,1.2
for bad in 0 -1 5m nan 1e9; do
	refuses 'bad --timeout' run "${SIM[@]}" --timeout $bad
done
mkfifo "$SCRATCH/never"
run 3 run "${SIM[@]}" --timeout 1 --baseline "$SCRATCH/never"
complains 'stuck past its --timeout'

# No Slurm is on this PATH, so no cluster gets a job.
program=$PMUAUDIT
PMUAUDIT=without_slurm
without_slurm() { PATH=$SCRATCH "$program" "$@"; }
FLEET=(fleet --nodes n1 --dir "$SCRATCH/fleet")
refuses 'no nodes are named' fleet --dir "$SCRATCH/fleet"
refuses 'no nodes are named' fleet --dir "$SCRATCH/fleet" --partition ''
refuses 'give --dir' fleet --nodes n1
refuses "cannot run 'stat'" "${FLEET[@]}" -- stat true
refuses "unknown option '--onyl'" "${FLEET[@]}" -- run --onyl chase-l1
refuses 'would not send its record' "${FLEET[@]}" -- run -o audit.json
refuses 'another job' "${FLEET[@]}" -- run --only : reboot
run 3 "${FLEET[@]}"
complains 'cannot start sinfo'
check 'no directory was made' test ! -e "$SCRATCH/fleet"
