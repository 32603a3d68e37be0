#!/usr/bin/env bash
# What firmware, Linux and other tools do to healthy machines, and the faults that each might hide.
. tests/lib.sh

audit() { run "$1" run --repeat 1 --format json --only "${ONLY:-chase-local}" --simulate "${@:2}"; }
finds() { json "any(.findings[]; .cause == \"$1\")"; }
noted() { json "any(.notes[]; test(\"$1\"))"; }
count() { run "$1" stat --format json -o - --simulate "${@:2}" -- "${ONLY:-chase-local}"; }

for backend in msr perf; do
	for machine in westmere-ep sapphire-rapids; do
		audit 0 $machine --backend $backend --fault firmware
		audit 1 $machine --backend $backend --fault firmware --fault dead-counter:3
		finds dead-counter
		audit 3 $machine --backend $backend --fault firmware --fault steal
		finds counters-taken
	done
	audit 0 sapphire-rapids --backend $backend --fault pebs-leftover
	audit 1 sapphire-rapids --backend $backend --fault pebs-leftover --fault dead-counter:7
	finds dead-counter

	# A holder's experiment has so many rounds that some SMI is sure to come.
	ONLY=chase-local,chase-remote-dirty audit 0 haswell-ep --backend $backend --fault smi --fault firmware
	audit 3 haswell-ep --backend $backend --fault smi --fault steal
	finds counters-taken
	audit 1 haswell-ep --backend $backend --fault smi --fault dead-counter:1
	finds dead-counter
	audit 1 haswell-ep --backend $backend --fault smi --fault scale:0x2e,0x41,0.5
	for seed in 1 66 130 194; do
		ONLY=chase-remote-dirty count 0 haswell-ep --backend $backend --fault smi --seed $seed -a -e llc_misses
		json '.experiments[0].totals.llc_misses > 0 and (any(.findings[]; .cause == "counters-taken") | not)'
	done
	count 0 haswell-ep --backend $backend --fault smi --fault steal -e llc_misses
	json '.experiments[0].counts[0].status == "not-counted"'

	# Without SMT there are eight counters, but not for every event, nor on Broadwell.
	ONLY=counter-slots,chase-remote audit 0 broadwell-ep --backend $backend
	noted 'Counters 4 to 7 were not used'
	audit 1 broadwell-ep --backend $backend --fault dead-counter:3
	finds dead-counter
	ONLY=counter-slots,chase-remote audit 0 cascade-lake-ap --backend $backend
	audit 1 cascade-lake-ap --backend $backend --fault dead-counter:7
	finds dead-counter
	ONLY=chase-remote count 0 cascade-lake-ap --backend $backend \
		-e r003c:c=1,r00c0:c=1,r4f2e,llc_misses,read.remote_dram,load.remote_dram
	json '.experiments[0].totals | .["read.remote_dram"] > 60000 and .["load.remote_dram"] > 60000'

	# Every die has CHAs of its own.
	ONLY=chase-remote count 0 cascade-lake-ap --backend $backend -e home.reads_remote
	json '.experiments[0].totals["home.reads_remote"] > 60000'

	count 0 zen3 --backend $backend -e llc_misses,rff03
	json '.experiments[0].counts | length == 2 and all(.status == "counted")'
	refuses 'more counters than there are' stat --simulate zen3 --backend $backend -e r0103,r0203,r0403,r00c0 true

	for machine in haswell-ep skylake-sp sapphire-rapids; do
		audit 0 $machine --backend $backend --fault frozen-uncore
		noted 'The memory controllers were not counted: the uncore of socket 0 is frozen'
	done
	run 3 stat --simulate skylake-sp --backend $backend --fault frozen-uncore -e imc.reads chase-local
	complains 'is frozen'
	run 0 doctor --simulate skylake-sp --backend $backend --fault frozen-uncore
	says 'is frozen'
	run 0 doctor --simulate skylake-sp --backend $backend --fault firmware
	never_says frozen
	run 0 doctor --simulate broadwell-ep --backend $backend
	says 'counters 4 to 7 are not used'
done

for machine in haswell-ep skylake-sp sapphire-rapids; do
	audit 0 $machine --fault frozen-uncore --force
	noted 'socket 1 was frozen'
	json '.experiments[0].totals["imc.reads"] > 60000'
done
audit 1 haswell-ep --fault frozen-uncore --force --fault scale-unit:0,3
finds unit-outlier
audit 0 skylake-sp --force
json '.registers | length > 0 and all(.address != "0x700")'

audit 0 haswell-ep --fault firmware
json '[.registers[] | select(.address == "0x38d") | .written[]] == ["0x330", "0x332"]'
audit 3 haswell-ep --fault smi --fault drop-write:0x38f
finds write-ignored
audit 3 sapphire-rapids --fault pebs-leftover --fault drop-write:0x186
finds write-ignored
count 0 zen3 --backend msr -e llc_misses,rff03
json 'any(.registers[]; .address == "0xc0010206" and any(.written[]; . == "0xf004000ff"))'

# This model has the LLC page prefetcher, and refuses bit 4.
ONLY=stream-load audit 0 granite-rapids
json 'any(.registers[]; .address == "0x1a4" and any(.written[]; . == "0xef"))'
