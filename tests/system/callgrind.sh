#!/usr/bin/env bash
# An outside witness to what each kernel declares. valgrind cannot run AVX-512: that path's accesses
# are traced in tests/unit/test_kernels.c.
source tests/lib.sh

if ! command -v valgrind >/dev/null; then
	skip_unless_ci "valgrind is not installed"
	exit
fi

# Built apart and without debugging data: valgrind runs no sanitizer, and reads no DWARF 5 of clang's.
driver=$SCRATCH/build/tests/system/kernel_counts
check "the driver builds" make -s BUILD="$SCRATCH/build" CFLAGS=-O2 LDFLAGS= "$driver"

# valgrind would otherwise drop a load whose value is never used.
check "callgrind runs every kernel" valgrind --tool=callgrind --cache-sim=yes \
	--I1=32768,8,64 --D1=32768,8,64 --LL=262144,16,64 \
	--px-default=allregs-at-each-insn --px-file-backed=allregs-at-each-insn \
	--collect-atstart=no --toggle-collect='loop_*' --combine-dumps=yes \
	--callgrind-out-file="$SCRATCH/dumps" "$driver"

# The return is one more load, which misses if the lap has pushed the stack out of the cache.
awk '
	sub(/^desc: Trigger: Client Request: /, "") { label = $0 }
	/^events:/ { for (i = 2; i <= NF; i++) column[$i] = i }
	/^totals:/ && label {
		print label ": " $column["Dr"] - 1, $column["Dw"] + 0, $column["DLmr"] + 0, $column["DLmw"] + 0
		label = ""
	}' "$SCRATCH/dumps" >"$SCRATCH/counts"

agree() {
	local loads stores load_misses store_misses
	read -r loads stores load_misses store_misses <<<"$1"
	[[ $2 == " $loads $stores $load_misses $store_misses" ||
		$2 == " $loads $stores $((load_misses + 1)) $store_misses" ]]
}

while IFS=: read -r kernel declared counted; do
	check "$kernel declares$declared, makes$counted" agree "$declared" "$counted"
done <"$SCRATCH/counts"

# Literal figures, for 2,011 lines an array, so that the declarations are checked too.
for line in \
	'chase, width 8, stride 128, sections 1: 2011 0 2011 0:' \
	'update, width 8, stride 8, sections 1: 16088 16088 2011 0:' \
	'store-nt, width 16, stride 64, sections 4: 0 8044 0 2011:' \
	'triad, width 16, stride 64, sections 8: 16088 8044 4022 2011:'; do
	check "counted: $line" grep -qF "$line" "$SCRATCH/counts"
done

check "callgrind counts what every kernel retires" valgrind --tool=callgrind --cache-sim=yes \
	--branch-sim=yes --collect-jumps=yes --collect-bus=yes --dump-instr=yes \
	--px-default=allregs-at-each-insn --px-file-backed=allregs-at-each-insn \
	--collect-atstart=no --toggle-collect='loop_*' --combine-dumps=yes \
	--callgrind-out-file="$SCRATCH/dumps" "$driver" retired

# A call's own set-up is at most 30 instructions and 5 branches; a coin, three standard deviations.
# callgrind gives a locked add a branch to retry it, and REP for a loop of bytes.
awk -F '[ =/]' '
	sub(/^desc: Trigger: Client Request: /, "") { label = $0; jumps = taken = 0 }
	/^events:/ { for (i = 2; i <= NF; i++) column[$i] = i }
	/^jump=/ { jumps += $2 }
	/^jcnd=/ { taken += $2 }
	/^totals:/ && label {
		locked = $column["Ge"] + 0
		conditional = $column["Bc"] - locked
		got = $column["Ir"] " " conditional + jumps " " conditional " " taken + jumps " " \
			$column["Dr"] - 1 " " $column["Dw"] + 0 " " locked
		split(got, counted, " ")
		split(substr(label, index(label, ":") + 2), declared, " ")
		split(label ~ /random/ ? "100 5 5 70" : "30 5 5 5", slack, " ")
		wrong = 0
		for (i = 1; i <= 7; i++)
			wrong += declared[i] !~ /nan/ && (counted[i] - declared[i]) ^ 2 > slack[i] ^ 2
		print wrong, label ", makes " got
		label = ""
	}' "$SCRATCH/dumps" >"$SCRATCH/retired"

while read -r wrong line; do
	check "$line" test "$wrong" -eq 0
done <"$SCRATCH/retired"
for line in 'atomic,.*: 8048 2012 2012 2011 2011 2011 2011,' 'jump,.*: 6040 4025 2014 4023 0 0 0,' \
	'chase, 14 chains: 2316 143 ' 'false-sharing,.* makes .* 2011 2011 0$' \
	'memset,.* makes .* 0 128704 0$' 'memcpy,.* makes .* 128704 128704 0$'; do
	check "counted: $line" grep -q "$line" "$SCRATCH/retired"
done

# What a floating-point kernel declares follows from its one instruction, which the disassembler names.
for loop in 'add_double_scalar addsd.*xmm' 'add_single_sse2 addps.*xmm' 'add_double_avx vaddpd.*ymm' \
	'add_single_avx512 vaddps.*zmm' 'fma_single_scalar vfmadd231ss.*xmm' 'fma_double_sse2 vfmadd231pd.*xmm' \
	'fma_single_avx vfmadd231ps.*ymm' 'fma_double_avx512 vfmadd231pd.*zmm' \
	'multiply_double_avx vmulpd.*ymm' 'divide_double_scalar divsd.*xmm'; do
	check "loop_$loop, in a block of 64 and once more" test \
		"$(objdump --disassemble="loop_${loop% *}" "$driver" | grep -c "${loop#* }")" -eq 65
done
