#include "bench/measure/thread_counters.h"

#include <string.h>

int threads_set_prefetch(const struct stage *stage, struct session *session, struct error *err)
{
	for (size_t i = 1; session->prefetch && i < stage->threads.count; i++)
		if (session_copy_prefetch(session, stage->threads.at[i].cpu, err) < 0)
			return -1;
	return 0;
}

/*
 * Registers are written by the calling thread alone, which is the one that takes signals and so
 * puts them back. perf counts the thread that opens an event.
 */
struct sum {
	const struct session *session;
	LIST(struct cpu_counters) all; /* the reader's first */
};

struct programming {
	struct counters counters;
	const struct pmu_pass *pass;
	struct error *err;
	int status;
};

static void program_one(void *context)
{
	struct programming *task = context;

	task->status = task->counters.ops->program(task->counters.self, task->pass, task->err);
}

static int sum_program(void *self, const struct pmu_pass *pass, struct error *err)
{
	const struct sum *sum = self;
	const struct machine *machine = &sum->session->machine;
	struct joined joined;

	for_each (one, sum->all) {
		struct programming task = { one.counters, pass, err, 0 };

		if (one_index && sum->session->backend == BACKEND_PERF)
			machine->ops->call(machine->self, one.cpu, program_one, &task);
		else
			program_one(&task);
		if (machine->ops->join(machine->self, &joined, err) < 0 || task.status < 0)
			return -1;
	}
	return 0;
}

/* The reader's start last and stop first, so that they do not count the work on the others. */
static int sum_start(void *self, struct error *err)
{
	const struct sum *sum = self;

	for (size_t i = sum->all.count; i-- > 0;)
		if (sum->all.at[i].counters.ops->start(sum->all.at[i].counters.self, err) < 0)
			return -1;
	return 0;
}

static int sum_stop(void *self, struct error *err)
{
	const struct sum *sum = self;

	for_each (one, sum->all)
		if (one.counters.ops->stop(one.counters.self, err) < 0)
			return -1;
	return 0;
}

static int sum_read(void *self, struct pmu_reading *total, struct error *err)
{
	const struct sum *sum = self;

	*total = (struct pmu_reading){ .has_instructions = true };
	for_each (one, sum->all) {
		struct pmu_reading reading;

		if (one.counters.ops->read(one.counters.self, &reading, err) < 0)
			return -1;
		for (size_t i = 0; i < MAX_COUNTERS; i++)
			total->values[i] += reading.values[i];
		total->instructions += reading.instructions;
		total->has_instructions &= reading.has_instructions;
		if (reading.disturbance && !total->disturbance) {
			total->disturbance = reading.disturbance;
			memcpy(total->detail, reading.detail, sizeof(total->detail));
		}
	}
	return 0;
}

int threads_count(struct trial *trial, struct error *err)
{
	static const struct counters_ops ops = { sum_program, sum_start, sum_stop, sum_read, NULL };
	struct session *session = trial->session;
	struct sum sum = { .session = session };

	if (!trial->stage.threads.count || session->backend == BACKEND_NONE)
		return 0;
	for_each (thread, trial->stage.threads) {
		struct cpu_counters one = { thread.cpu, session->counters };

		if (thread_index && session_claim_other(session, &one, err) < 0)
			return -1;
		list_add(session->run->pool, sum.all, one);
	}
	trial->counters = (struct counters){ &ops, POOL_COPY(session->run->pool, sum) };
	return threads_set_prefetch(&trial->stage, session, err);
}
