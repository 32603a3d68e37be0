#!/usr/bin/env bash
# What caches and events do on healthy machines, and the faults that each excuse might hide.
# The seeds are those of the habits in docs/simulator.md.
. tests/lib.sh

# audit EXIT MACHINE EXPERIMENTS SEED [OPTION...]
audit() {
	run "$1" run --repeat 1 --format json --backend "$backend" --simulate "$2" --only "$3" \
		--seed "$4" "${@:5}"
}
finds() { json "any(.findings[]; .result == \"$1\" and .cause == \"$2\")"; }

for backend in msr perf; do
	# Firmware's LLC prefetcher turns a stream's misses into hits.
	for machine in skylake-sp granite-rapids; do
		audit 0 $machine stream-load,chase-local 4
		finds known prefetch
		audit 1 $machine stream-load 4 --fault scale:0x2e,0x41,2
	done
	audit 1 skylake-sp stream-load 4 --fault swap:26,18
	finds fail dead-event

	# Another node of the socket may count as either of two sources, but not as neither.
	for seed in 1 10; do
		audit 0 granite-rapids chase-other-node $seed
		json '.experiments[0].totals["read.local_dram+snc_dram"] > 60000'
		audit 1 granite-rapids chase-other-node $seed --fault dead-bit:26 --fault dead-bit:27
		audit 0 zen2 chase-other-node $seed
		audit 1 zen2 chase-other-node $seed --fault scale:0x43,0x08,0 --fault scale:0x43,0x40,0
		finds fail dead-event
	done

	# Prefetchers that stay on excuse no dead source.
	audit 0 zen2 chase-local,chase-remote-dirty,stream-load 1
	finds known prefetch
	for umask in 0x08 0x10; do
		audit 1 zen2 chase-local,chase-remote-dirty 1 --fault scale:0x43,$umask,0
		finds fail dead-event
	done

	# An erratum excuses up to 15%, of its own events on its own CPUs.
	for machine in broadwell-ep skylake-sp; do
		audit 0 $machine chase-local 6
		finds known erratum
	done
	audit 1 broadwell-ep chase-local 1 --fault scale:0xd1,0x20,0.8
	says BDM100
	audit 1 skylake-sp chase-local 1 --fault scale:0x2e,0x41,0.8
	says SKL057
	audit 1 broadwell-ep chase-local 1 --fault scale:0x2e,0x41,0.9
	audit 1 skylake-sp chase-local 1 --fault scale:0x2e,0x41,1.1

	# Lines that a holder wrote back turn up under another source; miscounted ones do not.
	for machine in westmere-ep skylake-sp zen3; do
		audit 0 $machine chase-remote-dirty 34
		finds known other-outcome
	done
	audit 1 westmere-ep chase-remote-dirty 1 --fault swap:11,12
	finds fail wrong-source
	audit 1 zen3 chase-remote-dirty 1 --fault scale:0x43,0x10,0.92
	finds fail miscount
done
