#!/usr/bin/env bash
# `bench` against the best of likwid-bench's variants: the same CPUs and size, in turn.
# ROUNDS (default 7), KERNELS, SIZES and THREADS narrow or lengthen it. It takes about 20 minutes.
source scripts/benchmarks/lib.sh

if ! command -v likwid-bench >/dev/null; then
	skipped 'streams' 'likwid-bench is not on PATH (Debian: apt install likwid)'
	exit
fi

# likwid-bench calls STREAM's triad "stream". Its "_mem" variants use non-temporal instructions.
declare -A variants=(
	[load]='load(_mem)?' [store]='store' [store-nt]='store_mem'
	[update]='update' [copy]='copy(_mem)?' [triad]='stream(_mem)?'
)
declare -A iterations=([1GB]=10 [16kB]=1000000)

# GB/s. A variant that this CPU lacks gives nothing.
peer() {
	likwid-bench -t "$1" -w "N:$2:$threads" -i "${iterations[$2]}" 2>/dev/null |
		awk '/^MByte\/s:/ { print $2 / 1000 }'
}

# The mean, as likwid-bench reports it: a median would forgive slow spells that the peer pays for.
ours() {
	"$PMUAUDIT" bench "$1" --size "$2" --cpu "$cpu" --threads "$threads" --format json |
		jq .spread.gb_per_s.mean
}

# One run of each variant picks two, so that a single slow run cannot hide the best.
finalists() {
	likwid-bench -a | cut -d ' ' -f 1 | grep -xE "${variants[$1]}(_sse|_avx|_avx512)?(_fma)?" |
		while read -r variant; do echo "$(peer "$variant" "$2") $variant"; done |
		sort -gr | awk 'NF == 2 && ++kept <= 2 { print $2 }'
}

compare() {
	local kernel=$1 size=$2 row="$1, $2, threads: $threads" round variant best='' rivals
	mapfile -t rivals < <(finalists "$kernel" "$size")
	rm -f "$SCRATCH"/*
	for ((round = 0; round < ${ROUNDS:-7}; round++)); do
		ours "$kernel" "$size" >>"$SCRATCH/ours"
		for variant in "${rivals[@]}"; do peer "$variant" "$size" >>"$SCRATCH/$variant"; done
	done
	best=$(for variant in "${rivals[@]}"; do echo "$(median_of "$variant") $variant"; done |
		sort -gr | awk 'NR == 1 { print $2 }')
	figure "$row" "$(median_of ours)" "GB/s; $best: $(median_of "$best")"
	ratios+=("$(median_ratio ours "$best")")
	target "$row, to likwid-bench" "${ratios[-1]}" x '>=' 1
}

cpu=$(likwid-bench -t load -w N:16kB:1 -i 1 2>/dev/null |
	sed -n 's/.*Thread 0 running on hwthread \([0-9]*\).*/\1/p')

ratios=()
for threads in ${THREADS:-1 $(nproc)}; do
	for size in ${SIZES:-1GB 16kB}; do
		for kernel in ${KERNELS:-load store store-nt update copy triad}; do
			compare "$kernel" "$size"
		done
	done
done
target 'geometric mean' \
	"$(printf '%s\n' "${ratios[@]}" | awk '{ sum += log($1) } END { printf "%.3f", exp(sum / NR) }')" \
	x '>=' 1.1
