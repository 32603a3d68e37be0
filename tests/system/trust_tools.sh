#!/usr/bin/env bash
# `trust` on the files of the distribution's LIKWID and PAPI, which are under $TOOLS_PREFIX or /usr.
# shellcheck source=tests/lib.sh
. tests/lib.sh
prefix=${TOOLS_PREFIX:-/usr}
groups=$prefix/share/likwid/perfgroups
table=$(find "$prefix/share/papi" -name papi_events.csv 2>/dev/null | head -n 1)

if [[ ! -d $groups || -z $table ]]; then
	skip_unless_ci 'likwid or libpapi is not installed'
	exit
fi

# Cycles cannot be rated, so every file is read and nothing is counted.
for folder in $(jq -r '[.likwid_folders[]] | unique[]' bench/experiments/trust/claims.json); do
	[[ -d $groups/$folder ]] && run 3 trust --simulate skylake-sp --likwid "$groups/$folder" --papi "$table" cycles
done

run 1 trust --simulate skylake-sp --repeat 1 --likwid "$groups" --papi "$table" --format json
json '[.trust[] | select(.group // "" | test("^(BRANCH|CACHES|DATA|FLOPS|L[23]|MEM|NUMA|TLB)")) |
	select(.name | test("Runtime|Clock|CPI|duration|Energy|Power") | not) | .status != "untested"] |
	length > 90 and (map(select(.)) | length) >= 0.8 * length'
json '[.trust[] | select(.group == "FLOPS_DP" or .group == "MEM") | .status] | unique == ["good", "untested"]'
run 0 trust --simulate zen3 --repeat 1 --likwid "$groups" FLOPS_DP
says 'also counts single-precision FLOPs'
