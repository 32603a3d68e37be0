#!/usr/bin/env bash
# The clock proves where a chase's lines were, blames no counter, and hides no fault.
# shellcheck source=tests/lib.sh
. tests/lib.sh

audit() { run "$1" run --format json --simulate "$2" --only "$3" "${@:4}"; }
entry() { json ".experiments[] | select(.name == \"$1\") | $2"; }
refuted() {
	entry "$1" '.staging == "refuted" and .status == "skipped" and .totals == {}'
	json "[.findings[] | select(.experiment == \"$1\") | [.result, .cause]] ==
		[[\"skip\", \"staging\"]]"
}

audit 3 haswell-ep 'chase-*,stream-load' --backend none --repeat 1
json '[.experiments[] | select(.ns_per_access) | .staging] ==
	[(range(10) | "confirmed"), null]'
entry chase-llc '.latency | .l1 < .l2 and .l2 < .llc and .slowest < .memory / 2'
run 3 run --simulate zen3 --backend none --only chase-llc,chase-local --fault small-l3:0.001
says 'confirmed'
says 'refuted'

# A set shrinks until it fits, and is then judged as strictly as ever.
for backend in msr perf; do
	small=(--backend "$backend" --fault small-l3:0.045)
	audit 0 westmere-ep chase-llc,chase-local "${small[@]}"
	entry chase-llc '.staging == "confirmed" and .bytes == 524288'
	audit 1 westmere-ep chase-llc "${small[@]}" --fault scale:0xb7,0x01,0.5
	entry chase-llc '.staging == "confirmed"'
	audit 1 zen3 chase-llc --backend "$backend" --fault small-l3:0.02 --fault scale:0x43,0x02,0
	entry chase-llc '.staging == "confirmed" and .bytes == 1048576'
done

# No set fits: a skip, which neither passes alone nor keeps others from passing or failing.
audit 0 westmere-ep chase-llc,chase-local --fault small-l3:0.02
refuted chase-llc
audit 3 westmere-ep chase-llc --fault small-l3:0.02
audit 1 westmere-ep chase-llc,chase-local --fault small-l3:0.02 --fault scale:0x2e,0x41,0.5
audit 0 haswell-ep chase-l2,chase-local,chase-remote-dirty --fault small-l3:0.001
refuted chase-l2
refuted chase-remote-dirty

# A "peer" that is really on the reader's core, or behind another L3, gives way to another.
for really in 2 8; do
	audit 0 zen3 chase-peer-dirty --cpu 2 --fault "move-cpu:7,$really"
	entry chase-peer-dirty '.staging == "confirmed" and .holders == [5]'
done
audit 1 zen3 chase-peer-dirty --cpu 2 --fault move-cpu:7,8 --fault scale:0x43,0x02,0
audit 3 zen3 chase-peer-dirty --cpu 2 --fault move-cpu:2,8
refuted chase-peer-dirty

# Whatever this machine's clock says, the record agrees with itself.
run 3 run --backend none --only chase-l2 --format json
entry chase-l2 '(.staging | IN("confirmed", "refuted", "unknown")) and
	(.staging == "refuted") == (.status == "skipped") and .latency.memory > 0'
