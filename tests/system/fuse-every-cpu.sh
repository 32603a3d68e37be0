#!/usr/bin/env bash
# Kills `run --cpu LIST` while two CPUs count at once, and compares the registers of both afterwards.
source tests/fuse/lib.sh

# Two CPUs that the plan puts in one batch.
pair=$("$PMUAUDIT" run "${PROFILE[@]}" --only chase-l1 --cpu all --list --format json |
	jq -r '[.visits[] | select(.batch == 1).cpu][:2] | sort | select(length == 2) | join(",")')
[[ -n $pair ]] || give_up 'it needs two cores'

changed_cpus() { cut -d ' ' -f 1 /dev/cpu/registers | sort -un | paste -sd ,; }

idle_server
"$PMUAUDIT" "${AUDIT[@]}" --cpu "$pair" --format json >"$OUT" 2>"$ERR"
json "[.experiments[] | select(.visit).cpu] | sort == [$pair]"
json 'all(.readers[]; .backend == "msr" and .prefetch == "off")'
check 'a whole run leaves no trace' as_it_began

# Counted from the first write to the second CPU, since a repeated window adds writes before that.
first=$(jq '.readers[0].cpu' "$OUT")
second=$(tr , '\n' <<<"$pair" | grep -vx "$first")
both=0
for point in 1 30 60; do
	idle_server "signal-on $second $point 9"
	run 137 "${AUDIT[@]}" --cpu "$pair" 2>/dev/null
	[[ $(changed_cpus) != "$pair" ]] || both=$((both + 1))
	run 0 restore
	check "KILL at write $point to CPU $second, then restore" as_it_began
done
check "$both kills left both CPUs changed" test "$both" -gt 0

idle_server "signal-on $second 45 15"
run 143 "${AUDIT[@]}" --cpu "$pair" 2>/dev/null
check 'TERM puts both back' as_it_began
