#!/usr/bin/env bash
# What bench reports and refuses. No check depends on a speed. A range of one size is a quick run.
source tests/lib.sh

run 0 bench load --size 16kB --format json
json '.origin == "measured" and .kernel == "load" and .bytes == 16000 and .covered_bytes == 16000'
json '.gb_per_s > 0 and .ns_per_load > 0 and .setup_s > 0 and .samples >= 5'
json '.spread.gb_per_s.median == .gb_per_s'
json '[.spread[] | [.min, .q1, .median, .q3, .max] | . == sort] | all and length == 4'

run 0 bench chase --size 16KiB --stride 256 --window 4KiB --pages small
says 'chase, 16 KiB:'
says 'small pages'
says 'stride 256 B, windows of 4 KiB'

# Traffic over nominal bytes: a cached store reads its line first, and a stride wastes the rest.
while read -r ratio options; do
	# shellcheck disable=SC2086
	run 0 bench $options --size 96KiB..96KiB --format json
	json ".curve[0] | .covered_bytes == 98304 and (.traffic_gb_per_s / .gb_per_s - $ratio | fabs) < 1e-6"
done <<'END'
1 load --isa sse2
2 store
1 store-nt
1 update
3/2 copy --stores cached
1 copy --stores nt
4/3 triad --stores cached
8 update --stride 128
END

run 0 bench triad --size 6MiB..6MiB --isa sse2 --sections 8 --stores nt --format json
json '.curve[0] | .isa == "sse2" and .sections == 8 and .stores == "nt"'

run 0 bench chase --size 16KiB..50KiB --format json
json '[.curve[].bytes / 1024] == [16, 24, 32, 48, 50] and all(.curve[]; .ns_per_load > 0)'

if [[ $(nproc) -gt 1 ]]; then
	run 0 bench copy --threads 2 --size 64KiB..64KiB --format json
	json '(.cpus | unique | length) == 2 and .curve[0].covered_bytes == 65536'

	two=$(jq -r '.cpus | join(",")' "$OUT")
	check "the matrix on two CPUs" taskset -c "$two" "$PMUAUDIT" bench --matrix --size 4MiB \
		--format json --output "$OUT"
	json '.matrix.nodes | length > 0 and all(.ns_per_load > 0 and .gb_per_s > 0)'
	json '.matrix.cores | (map(.state) | unique) == ["clean", "dirty"] and all(.reader != .holder)'

	run 0 bench chase --load --threads 2 --size 1MiB --format json
	json '.varied == "load" and (.curve | length) == 10 and all(.curve[]; .ns_per_load > 0)'
	json '(.curve[0] | has("load_gb_per_s") | not) and .curve[-1].load_gb_per_s > 0'
	run 0 bench false-sharing --stride 8,128 --format json
	json '.threads == 2 and [.curve[].bytes] == [64, 256]'
else
	skip "one CPU"
fi

run 0 bench chase --chains 1,3,14 --size 64KiB --node interleave --format json
json '.varied == "chains" and [.curve[] | [.value, .covered_bytes / 128]] == [["1", 512], ["3", 510], ["14", 504]]'
run 0 bench memcpy --flush on,off --size 64KiB --node first-touch --format html
says 'Against --flush'

run 3 bench load --size 100TB
complains 'TiB of memory is needed, but only'
run 3 bench chase --size 16KiB..100TB
complains 'TiB of memory is needed, but only'

refuses 'choose from chase, load, store, store-nt, update, copy, triad' bench
refuses "unknown kernel 'flush'" bench flush
refuses 'a size as --size SIZE' bench load 1GB
refuses "bad --size '1,5GB'" bench load --size 1,5GB
refuses 'give a rising range' bench load --size 1GiB..16KiB
refuses 'give a rising range' bench load --size 16KiB...1GiB
refuses 'give at least 192' bench triad --size 100
refuses 'node 999 does not exist' bench load --node 999
refuses 'CPU 9999 does not exist' bench load --cpu 9999
refuses 'need a CPU each' bench load --threads 8192
refuses 'a multiple of 8' bench chase --stride 12
refuses 'less than the stride' bench chase --window 64
refuses '--window applies only to a chase' bench load --window 4KiB
refuses '--stride applies only to' bench load --stride 128 --isa sse2
refuses '--stores applies only to copy and triad' bench store --stores nt
refuses 'too small for 8 sections' bench load --size 16kB --sections 8
refuses 'choose from scalar, sse2, avx, avx512' bench load --isa neon
refuses 'cannot take a range' bench --matrix --size 1MiB..2MiB
