#!/usr/bin/env bash
# The native plans of `trust` for Skylake-SP, whatever this CPU is.
# shellcheck source=scripts/benchmarks/lib.sh
. scripts/benchmarks/lib.sh

native=("$PMUAUDIT" trust --backend none --profile skylake-sp)
EXPECT=3
if [[ -d /usr/share/likwid && -d /usr/share/papi ]]; then
	target 'trust, native survey' "$(median_seconds 3 "${native[@]}")" s '<=' 15
else
	skipped 'trust, native survey' 'needs likwid and libpapi'
fi
if [[ -n ${PMUAUDIT_EVENT_DIR:-} ]]; then
	target 'trust --all, native plan' "$(median_seconds 1 "${native[@]}" --all)" s '<=' 60
else
	skipped 'trust --all, native plan' 'needs PMUAUDIT_EVENT_DIR'
fi
