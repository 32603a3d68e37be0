#!/usr/bin/env bash
# The quick part of the fault campaign.
# shellcheck source=tests/lib.sh
. tests/lib.sh

log=$BUILD/campaign.tsv

check 'no fault is missed or misnamed, and no healthy machine is blamed' scripts/campaign 6 6
check 'every trial ran' test "$(wc -l <"$log")" -eq $((10 * 6))
for kind in swap dead-bit scale scale-unit dead-counter drop-write steal misplace; do
	check "a $kind fault had to be caught, and was" grep -qP "^$kind\tcaught\t" "$log"
done
for way in 'perf' 'msr --prefetch on' 'msr --prefetch off'; do
	check "the oracle saw a miscount through $way" grep -qP "^\S+\tcaught\t(?!0\.000).*--backend $way" "$log"
done
