#!/usr/bin/env bash
# `doctor` on this host and on simulated ones. tests/system/ has it with real and mock drivers.
# shellcheck source=tests/lib.sh
. tests/lib.sh
export XDG_RUNTIME_DIR=$SCRATCH

"$PMUAUDIT" doctor --format json >"$OUT" 2>"$ERR"
status=$?
json "if .can_count then $status == 0 else $status == 3 end"
json '["cpu", "profile", "hypervisor", "pmu", "msr_driver", "permissions", "msr_safe", "lockdown",
	"allow_writes", "journal", "watchdog", "perf_event_paranoid", "nodes", "smt", "huge_pages",
	"numa_balancing"] - [.checks[].name] == []'
json 'all(.checks[]; .status != "problem" or (.fix | length) > 0)'
json '.origin == "measured" and (has("verdict") | not)'

run 0 doctor --simulate westmere-ep
says 'SIMULATED'
says 'version 3, 4 general and 3 fixed counters'
says 'chase-other-node: this package has no second usable node'
says 'An audit can count here, through msr.'
never_says 'lockdown'

run 0 doctor --simulate westmere-ep --backend perf --format json
json '.machine.backend == "perf" and any(.checks[]; .text == "grants 4 counters, with OFFCORE_RSP")'
json '.experiments[] | select(.name == "chase-remote") | .can_run and .reason == null'
run 3 doctor --simulate westmere-ep --backend none
says 'only times the kernels'

# A write would be noticed: this register drops them.
run 0 doctor --simulate westmere-ep --fault drop-write:0x38f

run 0 doctor --allowlist --simulate westmere-ep
says '0x00000186 0x0000FF1BFFFFFFFF # IA32_PERFEVTSEL'
says '0x000001A4 0x00000000000000FF'
says '0x00000034 0x0000000000000000 # MSR_SMI_COUNT'
check "msr-safe's syntax" test "$(grep -cvE '^(# .*|0x[0-9A-F]{8} 0x[0-9A-F]{16} # \w+)$' "$OUT")" = 0
check 'no register twice, which would empty its list' test -z "$(cut -d ' ' -f 1 "$OUT" | sort | uniq -d)"
cp "$OUT" "$SCRATCH/printed"
run 0 doctor --allowlist --simulate westmere-ep --output "$SCRATCH/saved"
check '--output saves the same' cmp "$SCRATCH/printed" "$SCRATCH/saved"
echo '# the entries of other tools' >"$SCRATCH/merged"
"$PMUAUDIT" doctor --allowlist --simulate westmere-ep >>"$SCRATCH/merged"
check 'appending to a list keeps it' contains "$SCRATCH/merged" 'other tools # For pmuaudit'
run 0 doctor --allowlist --simulate westmere-ep --format json
json '.allowlist[] | select(.register == "0x1a6") | .write_mask == "0x7fffffffff"'

refuses 'text' doctor --format csv
refuses '--salvage contradicts --discard' restore --salvage --discard
