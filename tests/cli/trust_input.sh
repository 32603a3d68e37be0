#!/usr/bin/env bash
# What `trust` refuses, before it counts anything.
# shellcheck source=tests/lib.sh
. tests/lib.sh
files=tests/fixtures/trust
bad=$SCRATCH/bad

edited() {
	sed "$3" "$files/$2" >"$bad"
	refuses "$bad, line $4" trust --simulate skylake-sp "$1" "$bad"
}
edited --likwid FLOPS_DP.txt 's/(PMC0+2/((PMC0+2/' "12: ')' is missing"
edited --likwid FLOPS_DP.txt 's/^PMC1 .*/PMC1/' "6: 'PMC1' is not a counter"
edited --likwid FLOPS_DP.txt 's/^METRICS/METRIC/' "10: 'METRIC' is in no section"
edited --likwid FLOPS_DP.txt "s/ time/ $(printf '(%.0s' {1..40})1/" '11: it is nested too deeply'
edited --papi papi_events.csv 's/N3|+|/N3|/' '7: an operator is missing'
edited --papi papi_events.csv 's/NOT_DERIVED,RET/DERIVED,RET/' "10: 'DERIVED' is no type"
edited --metrics metrics.json 's/, retired)/, retired/' "3: ')' is missing"
edited --metrics metrics.json '4s/"ScaleUnit"/ScaleUnit/' '4: '
edited --metrics metrics.json '5d' "5: ',' or ']' is missing"
yes '# a comment' | head -c 5M >"$bad"
for option in --likwid --papi --metrics; do
	refuses 'line 349526: the file is larger than the limit of 4 MiB' trust --simulate skylake-sp $option "$bad"
	refuses /no/such trust --simulate skylake-sp $option /no/such
	refuses '/dev/null, line ' trust --simulate skylake-sp $option /dev/null
done
refuses 'no folder skylakeX' trust --simulate skylake-sp --likwid "$SCRATCH"
refuses 'LLC-load-mises' trust --simulate skylake-sp LLC-load-mises
refuses 'has PAPI_NONE for this CPU' trust --simulate skylake-sp PAPI_NONE
refuses 'an unknown name at character 12' trust --simulate skylake-sp --formula 'branches + nothing'
refuses 'trust --quantities' trust --simulate skylake-sp --formula branches --claims nothing
refuses 'do not pair up' trust --simulate skylake-sp --claims loads
sed 's/+8\*/ + 8*/' $files/FLOPS_DP.txt >"$bad"
run 3 trust --simulate skylake-sp --likwid "$bad" 'DP [MFLOP/s]'
says 'in line 12, has a blank'
run 0 trust --quantities
says 'l2_fills L2 fills'

# An installation is found by the PATH, and one broken group in it costs only that group.
mkdir -p "$SCRATCH"/opt/{bin,share/likwid/perfgroups/skylakeX}
cp $files/MEM.txt "$bad" "$SCRATCH/opt/share/likwid/perfgroups/skylakeX"
echo nonsense >"$SCRATCH/opt/share/likwid/perfgroups/skylakeX/BROKEN.txt"
PATH=$SCRATCH/opt/bin:$PATH run 3 trust --simulate skylake-sp Happiness
says "LIKWID's group MEM"
says 'BROKEN.txt, line 1'
