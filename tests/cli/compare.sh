#!/usr/bin/env bash
# compare, and the gate of run: --baseline, --strict and --allow.
# shellcheck source=tests/lib.sh
. tests/lib.sh
results=$PWD/results
cd "$SCRATCH" || exit

audit=(run --simulate westmere-ep --only 'chase-local,chase-remote,chase-remote-dirty')
noisy=("${audit[@]}" --fault noise:0.01)
miscount=(--fault 'scale:0x2e,0x41,1.2')
causes='[.findings[] | select(.result == "fail") | .cause] | unique'

# Seeds 1 and 130 choose the same machine.
run 0 "${noisy[@]}" --seed 1 --format json -o one.json
run 0 "${noisy[@]}" --seed 130 --format json -o two.json
run 1 "${noisy[@]}" --seed 3 "${miscount[@]}" --format json -o faulty.json
check 'the seeds give different counts' \
	jq -en '[inputs.experiments[0].totals] | .[0] != .[1]' one.json two.json

run 0 compare one.json two.json
says 'No verdict or share differs from one.json beyond noise'
says 'SIMULATED'
run 1 compare one.json faulty.json
says 'llc_misses passed before and fails now (miscount)'
says 'faults noise:0.01 noise:0.01, scale:0x2e,0x41,1.2'
run 1 compare one.json faulty.json --format json
json '[.findings[] | select(.role == "llc_misses") | .after.share * 10 | round] == [12, 12, 12]'
run 0 compare faulty.json one.json
says 'failed before and passes now'
run 0 compare faulty.json faulty.json
says 'after fail faulty.json'

# A share may move although both runs pass; the spread of the repeats is noise.
jq '.experiments[0].totals.llc_misses *= 1.08' one.json >moved.json
run 1 compare one.json moved.json
says 'llc_misses moved from'
run 0 compare one.json moved.json --tolerance 10%
jq '.experiments[0].spread.llc_misses = 6000' moved.json >unsteady.json
run 0 compare one.json unsteady.json
jq '.experiments[0].alternatives = "remote_fwd"' one.json >either.json
run 0 compare either.json moved.json
says '[changed]'

jq '.machine += {microcode: "0x1f", bios: "2.1", host: "other"}' two.json >updated.json
run 0 compare one.json updated.json --format json
json '.comparison.machine == [{key: "microcode", before: "", after: "0x1f"},
	{key: "bios", before: "", after: "2.1"}]'

run 0 run --simulate westmere-ep --only chase-local --format json -o fewer.json
run 1 compare one.json fewer.json
says 'passed before and is not checked now'
run 0 compare fewer.json one.json
jq 'del(.findings[] | select(.witness))' one.json >no-witness.json
run 1 compare one.json no-witness.json
says 'uncore passed before and is not checked now'
run 3 "${audit[@]}" --fault misplace:0.5 --format json -o lost.json
run 3 compare one.json lost.json
says 'passed before and is skipped now (placement)'
run 3 compare lost.json one.json
says 'lost.json checked nothing'

jq '.origin = "measured"' one.json >relabelled.json
jq '.command = "sweep"' one.json >sweep.json
refuses 'cannot mix origins: one.json is simulated and relabelled.json is measured' \
	compare one.json two.json relabelled.json
refuses "comes from 'run' and sweep.json from 'sweep'" compare one.json sweep.json
refuses 'two records or more' compare one.json
refuses 'cannot read absent.json' compare one.json absent.json

run 1 sweep --simulate westmere-ep --repeat 1 --format json --fault swap:12,13 -o swapped.json
run 1 compare "$results/simulated/sweep-westmere-ep.json" swapped.json --format json
json '[.findings[] | select(.result == "fail") | .experiment] == ["bit 12", "bit 13"]'
says 'counted remote_dram and now counts local_dram+remote_fwd'

mkdir rack
for node in {1..30}; do cp one.json "rack/a$node.json" && cp two.json "rack/b$node.json"; done
run 0 compare rack/*.json
says '60 of 60 like machines count like'
# The odd one comes first, where a careless choice of the typical one would land.
jq '.machine.bios = "2.1"' faulty.json >rack/a0.json
run 0 run --simulate nehalem --only chase-local --format json -o rack/old.json
run 1 compare rack/*.json --format json
json '[.groups[] | (.files | length), [.odd[].file]] == [1, [], 61, ["rack/a0.json"]]'
json '.groups[1].odd[0].machine | any(.key == "bios" and .after == "2.1")'
json '.findings | any(.result == "skip" and .file == "rack/old.json")'
run 1 compare rack/*.json
says 'rack/a0.json does not count like'
cp faulty.json faulty-too.json
run 1 compare faulty.json faulty-too.json one.json --format json
json '[.groups[].odd[].file] == ["one.json"] and .groups[0].verdict == "fail"'
run 3 compare lost.json lost.json lost.json

run 0 "${noisy[@]}" --seed 4 --baseline one.json
says 'No verdict or share differs'
run 1 "${noisy[@]}" "${miscount[@]}" --baseline one.json --format json
json "$causes == [\"miscount\", \"regression\"]"
json '.notes | any(test("faults went from"))'
run 1 run --simulate westmere-ep --only chase-local --baseline one.json
says 'Verdict: FAIL, something regressed'
refuses 'cannot mix origins' "${audit[@]}" --baseline relabelled.json
refuses 'the baseline lost.json checked nothing' "${audit[@]}" --baseline lost.json

run 0 "${noisy[@]}" "${miscount[@]}" --allow miscount --format json -o allowed.json
run 0 report allowed.json
says 'Failed, but allowed'
says '--allow miscount accepted 3 findings'
run 1 compare one.json allowed.json
run 1 "${noisy[@]}" "${miscount[@]}" --allow wrong-source,dead-event
run 0 "${noisy[@]}" "${miscount[@]}" --allow miscount --baseline allowed.json
run 1 "${noisy[@]}" "${miscount[@]}" --allow miscount --baseline one.json
run 3 "${audit[@]}" --fault misplace:0.5 --allow placement
refuses "bad --allow 'miscont'; choose from" "${audit[@]}" --allow miscont

with_skip=(run --simulate westmere-ep --only 'chase-local,chase-other-node')
run 0 "${with_skip[@]}"
run 3 "${with_skip[@]}" --strict
says '--strict does not accept 1 skip (topology)'
run 0 "${with_skip[@]}" --strict --allow topology
run 1 "${with_skip[@]}" --strict "${miscount[@]}"
run 0 "${audit[@]}" --strict
