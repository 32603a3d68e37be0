#!/usr/bin/env bash
# Every machine passes through both backends: without its habits, and with all of them and more.
# The fault campaign draws the mixtures between.
# shellcheck source=tests/lib.sh
. tests/lib.sh

for machine in nehalem westmere-ep haswell-ep broadwell-ep skylake-sp cascade-lake-ap \
	sapphire-rapids granite-rapids alder-lake knights-landing zen2 zen3 zen5; do
	for backend in msr perf; do
		run 0 run --simulate $machine --backend $backend
		run 0 run --simulate $machine --backend $backend --seed 2 \
			--fault firmware --fault smi --fault small-l3:0.1
	done
done
