#include "bench/commands/stat/meter.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/commands/stat/stay.h"

#define TAKEN_REMEDY "stop the other user of the counters, or count fewer events"

/* A count while it is being taken: an event on one unit, or summed over several CPUs. */
struct accumulator {
	struct count *count;
	const struct pmu_event *event;	 /* NULL for an uncore counter's */
	int unit;			 /* the CPU or socket that it sums */
	uint64_t read, before_read;	 /* all along */
	uint64_t value, before_interval; /* while the meter was enabled */
	bool lost;
};

/* Events that are counted together, for one task or CPU. */
struct event_group {
	struct counters counters;
	LIST(struct accumulator *) by_slot;
};

struct meter {
	const struct stat_job *job;
	struct session *session;
	struct pool *pool;
	int run;
	pid_t pid; /* of the program, which has yet to exec; 0 for the calling thread */
	LIST(struct event_group *) groups;
	LIST(struct accumulator *) accumulators;
	struct counters page_faults; /* closed unless perf follows a process */
	struct stay stay;
	struct uncore *uncore;
	size_t first_of_uncore; /* among the accumulators */
	size_t first_count;	/* among the measurement's */
	double *snapshot;
	bool enabled, was_enabled;
	double seconds; /* for which it was enabled; less the time at which it last was, while it is
			 */
	struct threads threads; /* of a process that was running already */
	bool moved;
	char disturbance[256]; /* a cause and its remedy */
};

static struct accumulator *add_accumulator(struct meter *meter, struct count *count,
					   const struct pmu_event *event, int unit)
{
	return list_add(meter->pool, meter->accumulators,
			POOL_COPY(meter->pool, (struct accumulator){ count, event, .unit = unit }));
}

/* `cpu` is NULL for the program's tasks. */
static struct accumulator *accumulator_for(struct meter *meter, const struct pmu_event *event,
					   const struct topology_cpu *cpu)
{
	enum reach reach = meter->job->reach;
	bool by_socket = reach == REACH_PER_SOCKET, whole = !cpu || reach == REACH_SYSTEM;
	int unit = whole ? 0 : by_socket ? cpu->package : (int)cpu->id;

	for_each (accumulator, meter->accumulators)
		if (accumulator->event == event && accumulator->unit == unit)
			return accumulator;

	/* A choice begins with its event. */
	struct count *count = choice_add_count(meter->pool, meter->job->measurement,
					       (const struct choice *)event);

	count->scope = cpu ? SCOPE_CPU : SCOPE_TASK;
	if (!whole) {
		count->unit = pool_format(meter->pool, "%s%d", by_socket ? "S" : "CPU", unit);
		count->socket = cpu->package;
	}
	return add_accumulator(meter, count, event, unit);
}

/* A shared register must always be reached through the same CPU, or it is journaled twice. */
static unsigned offcore_cpu(const struct session *session, const struct topology_cpu *cpu)
{
	const struct topology_cpu *first = session->machine.topology.cpus;

	if (!session->pmu.family->offcore_shared || cpu->l2 < 0)
		return cpu->id;
	if (cpu->l2 == session->reader->l2)
		return session->reader->id;
	while (first->l2 != cpu->l2)
		first++;
	return first->id;
}

/* Takes the counters over, whether or not it fails. */
static int program_group(struct meter *meter, struct counters counters, const struct pmu_pass *pass,
			 const struct topology_cpu *cpu, struct error *err)
{
	struct event_group *group =
		POOL_COPY(meter->pool, (struct event_group){ .counters = counters });

	list_add(meter->pool, meter->groups, group);
	for (size_t i = 0; i < pass->count; i++)
		list_add(meter->pool, group->by_slot,
			 accumulator_for(meter, pass->slots[i].event, cpu));
	return counters.ops->program(counters.self, pass, err);
}

/* A thread may have ended since they were listed, but not all of them. */
static int add_thread_groups(struct meter *meter, const struct pmu_pass *pass, struct error *err)
{
	const struct session *session = meter->session;
	size_t before = meter->groups.count;
	struct counters counters;

	for_each (thread, meter->threads) {
		if (counters_attach_thread(&counters, &session->machine.perf, &session->pmu, thread,
					   err) < 0)
			return -1;
		if (program_group(meter, counters, pass, NULL, err) == 0)
			continue;
		if (!child_has_ended(thread))
			return -1;
		counters_close(&meter->groups.at[--meter->groups.count]->counters);
	}
	if (meter->groups.count > before)
		return 0;
	return error_set(err, ERROR_USAGE, "give one that is running", "process %d has ended",
			 meter->job->spec.attached);
}

static int add_group(struct meter *meter, const struct pmu_pass *pass,
		     const struct topology_cpu *cpu, bool by_register, struct error *err)
{
	struct session *session = meter->session;
	struct counters counters;

	if (pass->count == 0)
		return 0;
	if (!by_register && !cpu && meter->job->spec.attached)
		return add_thread_groups(meter, pass, err);
	if ((by_register ? counters_open_msr(&counters, session->registers, &session->pmu, cpu->id,
					     offcore_cpu(session, cpu), err)
			 : counters_attach_perf(&counters, &session->machine.perf, &session->pmu,
						cpu ? -1 : meter->pid, cpu ? (int)cpu->id : -1,
						err)) < 0)
		return -1;
	return program_group(meter, counters, pass, cpu, err);
}

/* Software events take no counter, so they stay out of the group that may have to wait for some. */
static int open_target(struct meter *meter, const struct topology_cpu *cpu, struct error *err)
{
	const struct selection *selection = &meter->job->selection;
	const struct session *session = meter->session;
	struct pmu_pass pass;

	selection_pass(selection, meter->run, &session->pmu, &pass);
	if (add_group(meter, &pass, cpu || !session->registers ? cpu : session->reader,
		      session->registers, err) < 0)
		return -1;
	pass.count = 0;
	for (size_t i = 0; i < selection->count; i++) {
		const struct choice *choice = &selection->choices[i];

		if (choice->run == meter->run && choice->event.kind == EVENT_SOFTWARE)
			pass.slots[pass.count++] = (struct pmu_slot){ .event = &choice->event };
		if (pass.count < MAX_COUNTERS && i + 1 < selection->count)
			continue;
		if (add_group(meter, &pass, cpu, false, err) < 0)
			return -1;
		pass.count = 0;
	}
	return 0;
}

/*
 * The kernel drops a task's events when exec raises its privileges, and they then read as zero. No
 * program starts without a page fault, so a count of those tells.
 */
static int open_program(struct meter *meter, struct error *err)
{
	static const struct pmu_event faults = { "page-faults", .kind = EVENT_SOFTWARE,
						 .code = PERF_COUNT_SW_PAGE_FAULTS };
	const struct session *session = meter->session;
	const struct perf *perf = &session->machine.perf;
	bool of_cpu = false, of_task = false;

	if (open_target(meter, NULL, err) < 0)
		return -1;
	for_each (accumulator, meter->accumulators) {
		of_cpu |= accumulator->count->scope == SCOPE_CPU;
		of_task |= accumulator->count->scope == SCOPE_TASK;
	}
	if (meter->pid > 0 && of_cpu)
		stay_open(&meter->stay, perf, &session->pmu, meter->pid, session->reader->id);
	if (meter->pid > 0 && of_task)
		return follow_event(&meter->page_faults, perf, &session->pmu, &faults, meter->pid,
				    -1, err);
	return 0;
}

static int open_uncore(struct meter *meter, struct error *err)
{
	const struct stat_job *job = meter->job;
	const struct uncore_counter *counter;
	const char *names[MOST_CHOICES];
	size_t name_count = selection_uncore_names(&job->selection, meter->run, names);

	meter->first_of_uncore = meter->accumulators.count;
	if (name_count > 0 && uncore_open(&meter->uncore, &job->site, names, name_count, err) < 0)
		return -1;
	for (size_t i = 0; (counter = uncore_at(meter->uncore, i)); i++) {
		struct count *count =
			measurement_add_uncore_count(meter->pool, job->measurement, counter);
		const struct choice *choice = job->selection.choices;

		while (!text_is(choice->event.name, counter->event))
			choice++;
		choice_describe(count, choice);
		add_accumulator(meter, count, NULL, 0);
	}
	return 0;
}

int meter_open(struct meter **meter, const struct stat_job *job, int run, struct error *err)
{
	struct session *session = job->session;
	const struct topology *topology = &session->machine.topology;
	struct pool *pool = session->run->pool;
	/* A simulated machine knows no process but the caller. */
	pid_t pid = session->machine.simulated || job->spec.attached ? 0 : job->program.pid;

	*meter = POOL_COPY(pool, (struct meter){ job, session, pool, run, .pid = pid,
						 .first_count = job->measurement->counts.count });
	/* Once, and first: a thread that starts later inherits its counters. */
	if (job->spec.attached)
		(*meter)->threads = child_threads(pool, job->spec.attached);
	if (job->reach == REACH_PROGRAM && open_program(*meter, err) < 0)
		return -1;
	for (size_t i = 0; job->reach != REACH_PROGRAM && i < topology->cpu_count; i++)
		if (open_target(*meter, &topology->cpus[i], err) < 0)
			return -1;
	return open_uncore(*meter, err);
}

int meter_start(struct meter *meter, struct error *err)
{
	for_each (group, meter->groups)
		if (group->counters.ops->start(group->counters.self, err) < 0)
			return -1;
	return meter->uncore ? uncore_skip(meter->uncore, err) : 0;
}

void meter_enable(struct meter *meter, bool enabled, double seconds)
{
	if (enabled != meter->enabled)
		meter->seconds += enabled ? -seconds : seconds;
	meter->enabled = enabled;
	meter->was_enabled |= enabled;
}

struct snapshot meter_snapshot(struct meter *meter, double seconds)
{
	size_t count = meter->accumulators.count;

	if (!meter->snapshot)
		meter->snapshot = pool_alloc(meter->pool, count + 1, sizeof(double));
	for_each (next, meter->accumulators)
		meter->snapshot[next_index] = next->lost ? NAN : (double)next->read;
	return (struct snapshot){ seconds, meter->first_count, count, meter->snapshot };
}

bool meter_sees_moves(const struct meter *meter)
{
	return meter->stay.there.ops != NULL;
}

void meter_lose_pinned(struct meter *meter)
{
	meter->moved = true;
	for_each (accumulator, meter->accumulators)
		accumulator->lost |= accumulator->count->scope == SCOPE_CPU;
}

static void lose(struct meter *meter, struct accumulator *accumulator, const char *cause,
		 const char *remedy)
{
	accumulator->lost = true;
	snprintf(meter->disturbance, sizeof(meter->disturbance), "%s; %s", cause, remedy);
}

static int lose_all(struct meter *meter)
{
	for_each (accumulator, meter->accumulators)
		accumulator->lost = true;
	return -1;
}

int meter_read(struct meter *meter, struct error *err)
{
	const struct uncore_counter *counter;
	struct pmu_reading reading;

	if (meter->uncore && uncore_read(meter->uncore, err) < 0)
		return lose_all(meter);
	for_each (accumulator, meter->accumulators)
		accumulator->read = 0;
	for (size_t i = 0; (counter = uncore_at(meter->uncore, i)); i++) {
		struct accumulator *accumulator =
			meter->accumulators.at[meter->first_of_uncore + i];

		accumulator->read = counter->value;
		accumulator->lost |= counter->state == UNCORE_ABSENT;
		if (counter->state == UNCORE_DISTURBED)
			lose(meter, accumulator, "another program used the same uncore units",
			     TAKEN_REMEDY);
	}
	for_each (group, meter->groups) {
		if (group->counters.ops->read(group->counters.self, &reading, err) < 0)
			return lose_all(meter);
		for (size_t i = 0; i < group->by_slot.count; i++) {
			group->by_slot.at[i]->read += reading.values[i];
			if (reading.disturbance == DISTURBED_REPROGRAMMED)
				lose(meter, group->by_slot.at[i], reading.detail, TAKEN_REMEDY);
		}
	}
	for_each (next, meter->accumulators) {
		next->value += meter->enabled ? next->read - next->before_read : 0;
		next->before_read = next->read;
	}

	int left = stay_was_left(&meter->stay, err);

	if (left == 1)
		meter_lose_pinned(meter);
	return left < 0 ? lose_all(meter) : 0;
}

static bool perf_was_dropped(const struct counters *page_faults)
{
	struct pmu_reading reading;
	struct error ignored;

	return page_faults->ops &&
	       page_faults->ops->read(page_faults->self, &reading, &ignored) == 0 &&
	       reading.values[0] == 0;
}

int meter_stop(struct meter *meter, struct error *err)
{
	for_each (group, meter->groups)
		if (group->counters.ops->stop(group->counters.self, err) < 0)
			return lose_all(meter);
	if (perf_was_dropped(&meter->page_faults))
		for_each (accumulator, meter->accumulators)
			if (accumulator->count->scope == SCOPE_TASK)
				lose(meter, accumulator,
				     "perf does not follow a command that gains privileges, "
				     "such as a set-user-ID one",
				     "run it as root, with --as-root under sudo");
	return meter_read(meter, err);
}

static void free_series(void *values)
{
	free(*(double **)values);
}

/* Not list_add(): a pool keeps every array that a list outgrows, and these grow for hours. */
static void series_add(struct pool *pool, double **values, size_t *count, double value)
{
	if (!*values)
		pool_defer(pool, free_series, values);
	*values = must_grow(*values, *count, sizeof(**values));
	(*values)[(*count)++] = value;
}

void meter_end_interval(struct meter *meter, double seconds)
{
	struct counted_program *program = meter->job->measurement->program;

	series_add(meter->pool, &program->times.at, &program->times.count, seconds);
	for_each (next, meter->accumulators) {
		series_add(meter->pool, &next->count->series.at, &next->count->series.count,
			   next->lost || !meter->was_enabled
				   ? NAN
				   : (double)(next->value - next->before_interval));
		next->before_interval = next->value;
	}
}

double meter_set_values(struct meter *meter, double seconds)
{
	const char *name = meter->job->measurement->name;
	struct run *run = meter->session->run;

	meter_enable(meter, false, seconds);
	if (!meter->was_enabled)
		run_add_note(run, "Counting was never enabled: the program ended before -D had "
				  "passed, or --control had said 'enable'.");
	for_each (accumulator, meter->accumulators) {
		if (accumulator->count->status == UNSUPPORTED)
			continue;
		count_set(accumulator->count, accumulator->lost || !meter->was_enabled
						      ? NAN
						      : (double)accumulator->value);
		accumulator->count->seconds = meter->seconds;
	}
	if (meter->moved)
		run_add_obstacle(run, name, CAUSE_PLACEMENT,
				 "The command, or a child of it, did not stay on CPU %u, so that "
				 "CPU's counts are not its own; use --backend perf, or -a.",
				 meter->session->reader->id);
	if (*meter->disturbance)
		run_add_obstacle(run, name, CAUSE_COUNTERS_TAKEN,
				 "Some events were not counted, and nothing is scaled up: %s.",
				 meter->disturbance);
	return meter->seconds;
}

void meter_close(struct meter *meter)
{
	uncore_close(meter->uncore);
	counters_close(&meter->page_faults);
	stay_close(&meter->stay);
	for_each (group, meter->groups)
		counters_close(&group->counters);
}
