/* Every path that this CPU can run: what it computes, and each access that it makes, in order. */
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "bench/kernels/chain.h"
#include "bench/kernels/kernel.h"
#include "msr/base/util.h"
#include "tests/unit/unit.h"

#define ARENA_BYTES	 (8 * MIB)
#define EFLAGS_TRAP	 BIT(8)
#define PAGE_FAULT_WRITE BIT(1)
#define MAX_ACCESSES	 4096

static char *arena;

static struct {
	struct {
		size_t offset;
		bool write;
	} accesses[MAX_ACCESSES];
	size_t count, checked, instructions;
} seen;

/* Notes the access, and lets that one instruction through. */
static void on_fault(int signal, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	size_t offset = (char *)info->si_addr - arena;

	if (offset >= ARENA_BYTES || seen.count == MAX_ACCESSES)
		sigaction(signal, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
	seen.accesses[seen.count % MAX_ACCESSES].offset = offset;
	seen.accesses[seen.count++ % MAX_ACCESSES].write = registers[REG_ERR] & PAGE_FAULT_WRITE;
	mprotect(arena, ARENA_BYTES, PROT_READ | PROT_WRITE);
	registers[REG_EFL] |= EFLAGS_TRAP;
}

static void on_step(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)info;
	mprotect(arena, ARENA_BYTES, PROT_NONE);
	((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~EFLAGS_TRAP;
}

/* callgrind cannot run AVX-512, but the MMU sees everything. */
static void trace(const struct kernel_plan *plan, uint64_t laps)
{
	struct sigaction fault = { .sa_sigaction = on_fault, .sa_flags = SA_SIGINFO }, before;
	struct sigaction step = { .sa_sigaction = on_step, .sa_flags = SA_SIGINFO };

	seen.count = seen.checked = 0;
	sigaction(SIGSEGV, &fault, &before);
	sigaction(SIGTRAP, &step, NULL);
	mprotect(arena, ARENA_BYTES, PROT_NONE);
	kernel_run(plan, arena, laps);
	mprotect(arena, ARENA_BYTES, PROT_READ | PROT_WRITE);
	sigaction(SIGSEGV, &before, NULL);
}

static void expect_access(size_t offset, bool write)
{
	assert_true(seen.checked < seen.count);
	assert_int_equal(seen.accesses[seen.checked].offset, offset);
	assert_int_equal(seen.accesses[seen.checked++].write, write);
}

static void expect_step(const struct kernel_plan *plan, size_t step)
{
	const struct kernel *kernel = kernel_of(plan->kind);
	uint64_t place;

	kernel_addresses(plan, 0, step, 1, &place);
	for (unsigned i = 0; i < kernel->arrays; i++) {
		enum access_op op = kernel->accesses[i].op;
		size_t offset = place + kernel->accesses[i].array * plan->pitch;

		for (unsigned part = 0; part < kernel_accesses_per_step(plan); part++) {
			if (op == ACCESS_UPDATE)
				expect_access(offset, false);
			expect_access(offset, op != ACCESS_LOAD && op != ACCESS_FLUSH);
			offset += kernel_width(plan);
		}
	}
}

static void expect_declared_accesses(const struct kernel_plan *plan, uint64_t laps)
{
	trace(plan, laps);
	for (size_t step = 0; step < laps * plan->steps; step++)
		expect_step(plan, step % plan->steps);
	assert_int_equal(seen.count, seen.checked);
}

static struct kernel_plan plan_of_lines(enum kernel_kind kind, enum kernel_isa isa, size_t lines)
{
	return kernel_plan(kind, isa, lines * LINE_BYTES * kernel_of(kind)->arrays, LINE_BYTES);
}

static void streams_make_the_declared_accesses_in_order(void **state)
{
	static const size_t lengths[] = { 0, 1, 8, 19 };

	(void)state;
	for (enum kernel_kind kind = KERNEL_LOAD; kind <= KERNEL_FLUSH; kind++) {
		for (enum kernel_isa isa = ISA_SCALAR; isa <= kernel_widest_isa(); isa++) {
			struct kernel_plan plan;

			for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
				plan = plan_of_lines(kind, isa, lengths[i]);
				assert_int_equal(plan.steps, lengths[i]);
				expect_declared_accesses(&plan, 2);
			}
			expect_declared_accesses(&plan, 0);
			if (plan.isa == ISA_SCALAR)
				continue;
			/* Sections, then a block, then single lines. */
			for (unsigned sections = 2; sections <= MAX_SECTIONS; sections *= 2) {
				plan = plan_of_lines(kind, isa, sections * 3 + 11);
				plan.sections = sections;
				plan.section_lines = 3;
				expect_declared_accesses(&plan, 2);
			}
		}
	}
}

static void any_split_covers_every_line_once(void **state)
{
	static uint64_t places[1100];

	(void)state;
	for (size_t lines = 1; lines < ARRAY_SIZE(places); lines += 7) {
		for (unsigned sections = 1; sections <= MAX_SECTIONS; sections *= 2) {
			struct kernel_plan plan = plan_of_lines(KERNEL_LOAD, ISA_SSE2, lines);
			bool touched[ARRAY_SIZE(places)] = { false };

			kernel_split(&plan, sections);
			assert_int_equal(plan.sections, lines >= 64 * sections ? sections : 1);
			kernel_addresses(&plan, 0, 0, lines, places);
			for (size_t i = 0; i < lines; i++) {
				assert_true(places[i] < lines * LINE_BYTES);
				assert_false(touched[places[i] / LINE_BYTES]);
				touched[places[i] / LINE_BYTES] = true;
			}
		}
	}
}

static void scalar_streams_take_any_stride(void **state)
{
	static const size_t strides[] = { 8, 24, 128, 4160 };

	(void)state;
	for (enum kernel_kind kind = KERNEL_LOAD; kind <= KERNEL_FLUSH; kind++) {
		for (size_t i = 0; i < ARRAY_SIZE(strides); i++) {
			struct kernel_plan plan =
				kernel_plan(kind, ISA_SCALAR,
					    5 * strides[i] * kernel_of(kind)->arrays, strides[i]);

			expect_declared_accesses(&plan, 1);
			assert_int_equal(seen.accesses[seen.count - 1].offset, 4 * strides[i]);
		}
	}
}

static void a_chase_follows_the_chain(void **state)
{
	struct chain chain = chain_plan(100 * 128, 128, 0, 1);
	struct kernel_plan plan = kernel_plan(KERNEL_CHASE, ISA_AVX, 100 * 128, 128);
	size_t start = chain_position(&chain, 0);

	(void)state;
	chain_write(&chain, arena);
	trace(&plan, 3);
	assert_int_equal(seen.count, 300);
	for (size_t i = 0; i < 300; i++)
		expect_access(chain_offset(&chain, (start + i) % 100), false);
	trace(&plan, 0);
	assert_int_equal(seen.count, 0);

	plan.steps = 7;
	assert_ptr_equal(kernel_run(&plan, arena, 1),
			 arena + chain_offset(&chain, (start + 7) % 100));
}

static void count_step(int signal)
{
	(void)signal;
	seen.instructions++;
}

static size_t instructions_in(const struct kernel_plan *plan)
{
	seen.instructions = 0;
	sigaction(SIGTRAP, &(struct sigaction){ .sa_handler = count_step }, NULL);
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | EFLAGS_TRAP);
	kernel_run(plan, arena, 1);
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~EFLAGS_TRAP);
	return seen.instructions;
}

static void steps_take_the_declared_instructions(void **state)
{
	(void)state;
	for (enum kernel_kind kind = KERNEL_CHASE; kind <= KERNEL_FLUSH; kind++) {
		for (enum kernel_isa isa = ISA_SCALAR; isa <= kernel_widest_isa(); isa++) {
			struct kernel_plan shorter = plan_of_lines(kind, isa, 16);
			struct kernel_plan longer = plan_of_lines(kind, isa, 32);

			*(char **)arena = arena;

			size_t extra = instructions_in(&longer) - instructions_in(&shorter);

			assert_int_equal(extra / 16, kernel_instructions_per_step(&longer));
		}
	}
}

static void strings_write_every_byte_of_their_lines(void **state)
{
	struct kernel_plan set = plan_of_lines(KERNEL_MEMSET, ISA_AVX, 5);
	struct kernel_plan copy = plan_of_lines(KERNEL_MEMCPY, ISA_SCALAR, 3);

	(void)state;
	memset(arena, 0, 7 * LINE_BYTES);
	kernel_run(&set, arena, 0);
	assert_int_equal(arena[0], 0);
	kernel_run(&set, arena, 2);
	assert_int_equal(strspn(arena, "\1"), 5 * LINE_BYTES);
	kernel_run(&copy, arena, 1);
	assert_int_equal(strspn(arena, "\1"), 2 * LINE_BYTES);
	assert_int_equal(arena[3 * LINE_BYTES], 1);
}

static void an_offset_splits_the_declared_share(void **state)
{
	static const struct {
		size_t offset, stride;
		double lines, pages;
	} cases[] = { { 56, 64, 0, 0 },
		      { 60, 64, 1, 1.0 / 64 },
		      { 4092, 4096, 1, 1 },
		      { 60, 4096, 1, 0 },
		      { 60, 96, 0.5, 0 } };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct kernel_plan plan =
			kernel_plan(KERNEL_LOAD, ISA_SCALAR, 4 * MIB, cases[i].stride);

		plan.offset = cases[i].offset;
		assert_true(kernel_declares(&plan, "split_loads") == cases[i].lines);
		assert_true(kernel_declares(&plan, "split_stores") == 0);
		if (cases[i].stride != 96)
			assert_true(kernel_declares(&plan, "page_split_loads") == cases[i].pages);
	}
	assert_non_null(kernel_obstacle(KERNEL_ATOMIC, ISA_SCALAR, 60, ISA_AVX, cpuid_native()));
	assert_non_null(kernel_obstacle(KERNEL_LOAD, ISA_SSE2, 8, ISA_AVX, cpuid_native()));
}

static double initial(size_t index)
{
	return (double)index + 2;
}

static double expected(const struct kernel_plan *plan, size_t index)
{
	size_t length = plan->pitch / sizeof(double);

	if (index >= length)
		return initial(index);
	switch (plan->kind) {
	case KERNEL_STORE:
	case KERNEL_STORE_NT:
		return 1;
	case KERNEL_UPDATE:
		return initial(index) + 2;
	case KERNEL_COPY:
	case KERNEL_COPY_NT:
		return initial(length + index);
	case KERNEL_TRIAD:
	case KERNEL_TRIAD_NT:
		return initial(length + index) + 3 * initial(2 * length + index);
	default:
		return initial(index);
	}
}

static void streams_compute_their_results(void **state)
{
	static const size_t sizes[] = { 16000, 3 * MIB + 1000 };
	double *words = (double *)arena;

	(void)state;
	for (enum kernel_kind kind = KERNEL_LOAD; kind <= KERNEL_FLUSH; kind++) {
		/* The scalar update counts in integers, and has a test of its own. */
		for (enum kernel_isa isa = kind == KERNEL_UPDATE ? ISA_SSE2 : ISA_SCALAR;
		     isa <= kernel_widest_isa(); isa++) {
			for (size_t size = 0; size < ARRAY_SIZE(sizes); size++) {
				struct kernel_plan plan = kernel_plan(kind, isa, sizes[size], 8);
				size_t count = sizes[size] / sizeof(double) + 512;

				for (size_t i = 0; i < count; i++)
					words[i] = initial(i);
				kernel_run(&plan, arena, 2);
				for (size_t i = 0; i < count; i++)
					if (words[i] != expected(&plan, i))
						fail_msg("%s, ISA %d: word %zu is %g",
							 kernel_of(kind)->name, isa, i, words[i]);
			}
		}
	}
}

static void a_scalar_update_at_offset_8_leaves_a_chain_whole(void **state)
{
	struct chain chain = chain_plan(64 * 128, 128, 0, 1);
	struct kernel_plan update = kernel_plan(KERNEL_UPDATE, ISA_SCALAR, 64 * 128, 128);
	struct kernel_plan chase = kernel_plan(KERNEL_CHASE, ISA_SCALAR, 64 * 128, 128);

	(void)state;
	memset(arena, 0, 64 * 128);
	chain_write(&chain, arena);
	kernel_run(&update, arena + 8, 3);
	for (size_t i = 0; i < 64; i++)
		assert_int_equal(*(uint64_t *)(arena + i * 128 + 8), 3);
	assert_ptr_equal(kernel_run(&chase, arena, 1), arena);
}

static int map_arena(void **state)
{
	(void)state;
	arena = mmap(NULL, ARENA_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	return arena == MAP_FAILED;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(streams_make_the_declared_accesses_in_order),
		cmocka_unit_test(any_split_covers_every_line_once),
		cmocka_unit_test(scalar_streams_take_any_stride),
		cmocka_unit_test(a_chase_follows_the_chain),
		cmocka_unit_test(steps_take_the_declared_instructions),
		cmocka_unit_test(strings_write_every_byte_of_their_lines),
		cmocka_unit_test(an_offset_splits_the_declared_share),
		cmocka_unit_test(streams_compute_their_results),
		cmocka_unit_test(a_scalar_update_at_offset_8_leaves_a_chain_whole),
	};

	return cmocka_run_group_tests(tests, map_arena, NULL);
}
