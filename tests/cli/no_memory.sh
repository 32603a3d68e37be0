#!/usr/bin/env bash
# When memory runs short, a command writes its whole result, or fails and leaves the old file.
# shellcheck source=tests/lib.sh
. tests/lib.sh
if ldd "$PMUAUDIT" | grep -q 'lib[at]san'; then
	skip 'a sanitizer has its own allocator'
	exit
fi
check 'the failing allocator builds' \
	cc -shared -fPIC -o "$SCRATCH/fail.so" tests/data/fail_allocation.c
cp results/simulated/{run,stat}-westmere-ep.json "$SCRATCH"
cd "$SCRATCH" || exit
mkdir out
TRIES=${TRIES:-12}

# $1 is the exit code when nothing fails; the rest is a command that ends with "-o out/result".
whole_or_nothing() {
	local expected=$1 status
	shift
	echo old >out/result
	"$@" 2>"$ERR"
	status=$?
	[[ $(ls -A out) == result ]] || return
	[[ $status -eq $expected ]] && cmp -s out/result whole && return
	((refusals++))
	[[ $status -eq 2 || $status -eq 3 ]] && [[ $(<out/result) == old ]] && grep -qi memory "$ERR"
}

survives_each_failure() {
	local total expected refusals=0 number
	FAIL_ALLOCATION=0 LD_PRELOAD=./fail.so "$PMUAUDIT" "$@" -o whole 2>count
	expected=$? total=$(tail -n 1 count)
	# Most allocations read the input; the last ones judge and write, and get half of the tries.
	for ((i = 0; i < TRIES; i++)); do
		for number in $((1 + i * total / TRIES)) $((total - i * i * total / (4 * TRIES * TRIES))); do
			whole_or_nothing "$expected" env FAIL_ALLOCATION="$number" LD_PRELOAD=./fail.so \
				"$PMUAUDIT" "$@" -o out/result || ! echo "allocation $number of $total" || return
		done
	done
	((refusals > 0))
}

for format in text json csv tap junit markdown html; do
	check "report as $format" survives_each_failure report run-westmere-ep.json --format "$format"
done
printf 'LLC_MISSES 1000\nOFFCORE_RESPONSE_0.ANY_DATA.LOCAL_DRAM 5000\n' >counts.txt
check 'compare' survives_each_failure compare run-westmere-ep.json run-westmere-ep.json
check 'explain' survives_each_failure explain counts.txt --profile nehalem
check 'a listing' survives_each_failure events --profile nehalem --roles
# hwloc does not survive the failure of its own small allocations.
FAIL_FROM_BYTES=16384 check 'an audit' \
	survives_each_failure run --simulate westmere-ep --only chase-local --format json

jq '.experiments[0] |= (.times = [range(20000) | (. + 1) / 100]
	| .counts |= (.[:8] | map(.series = [range(20000)])))' stat-westmere-ep.json >large.json
survives_each_limit() {
	local refusals=0 limits=(13 16 19 22 25 28 34 60)
	"$PMUAUDIT" report large.json -o whole || return
	for mib in "${limits[@]}"; do
		prlimit --as=$((mib << 20)) "$PMUAUDIT" --version >/dev/null || continue
		whole_or_nothing 0 prlimit --as=$((mib << 20)) "$PMUAUDIT" report large.json -o out/result ||
			! echo "$mib MiB" || return
	done
	((refusals > 0)) && cmp out/result whole
}
check 'a limit on the address space' survives_each_limit

fills_the_disk() { ! "$PMUAUDIT" "$@" >/dev/full; }
check 'help that cannot be written is an error' fills_the_disk --help
check 'so is the version' fills_the_disk --version
check 'and a listing' fills_the_disk events --list-profiles
