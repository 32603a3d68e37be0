#include "bench/commands/run/batches.h"

#include <pthread.h>
#include <stdio.h>

#include "bench/commands/audit.h"
#include "bench/judge/judge.h"
#include "bench/model/readers.h"

enum {
	MOST_CONFIRMED = 8, /* of one verdict; by then company is clearly not its cause */
	MOST_NOTES = 8,	    /* another tool's leftovers are on every CPU */
};

struct visitor {
	const struct visit *visit;
	enum prefetch_state prefetch;
	struct session session;
	struct run *part;
	pthread_t thread;
	bool threaded;
};

static void release_pool(void *pool)
{
	pool_free(pool);
}

/* With a pool of its own, since a pool serves one thread. */
static struct run *new_part(const struct visit_rules *rules)
{
	struct run *part = POOL_COPY(rules->whole->pool, readers_new_part(rules->whole));

	part->pool = pool_new();
	part->settings.repeat = rules->repeats;
	pool_defer(rules->whole->pool, release_pool, part->pool);
	return part;
}

static const struct session *model_for(const struct visit_rules *rules, const struct visit *visit)
{
	return &rules->kinds[session_is_other_kind(&rules->kinds[0], visit->cpu)];
}

static void *make_visit(void *context)
{
	struct visitor *visitor = context;
	struct machine *machine = &visitor->session.machine;

	machine_enter_thread(machine);
	audit_visit(&visitor->session, &visitor->visit->experiments, visitor->prefetch);
	machine_leave_thread(machine);
	return NULL;
}

/* The simulator runs one CPU at a time, and so does a process that is out of threads. */
static void run_together(struct visitor *visitors, size_t count)
{
	for (struct visitor *one = visitors; one < visitors + count; one++)
		one->threaded = count > 1 && !one->session.machine.simulated &&
				pthread_create(&one->thread, NULL, make_visit, one) == 0;
	for (struct visitor *one = visitors; one < visitors + count; one++)
		if (one->threaded)
			pthread_join(one->thread, NULL);
	for (struct visitor *one = visitors; one < visitors + count; one++)
		if (!one->threaded)
			make_visit(one);
}

/*
 * A batch shares one journal, and has its registers back before the next begins: siblings share
 * some of them, and the journal is searched inside every window.
 */
static void measure_batch(const struct visit_rules *rules, struct visitor *visitors, size_t count)
{
	const struct session *first = model_for(rules, visitors->visit);
	struct run *shared = new_part(rules);
	struct session host;
	struct error err;

	session_copy(&host, first, &first->machine.topology, visitors->visit->cpu->id, shared);

	bool open = session_check_time(&host, &err) == 0 && session_open_host(&host, &err) == 0;

	for (struct visitor *one = visitors; one < visitors + count; one++) {
		one->part = new_part(rules);
		one->prefetch = rules->prefetch;
		visit_session(&one->session, model_for(rules, one->visit), one->visit, one->part);
		session_join(&one->session, &host);
		if (!open)
			run_add_error(one->part, NULL, &err);
	}
	if (open)
		run_together(visitors, count);
	session_release(&host);
	readers_add_shared(rules->whole, shared);
}

static enum verdict verdict_of(const struct visitor *visitor)
{
	struct findings findings;

	judge(visitor->part, &findings);
	return findings.verdict;
}

/* No CPU is blamed for what it showed only while others ran. */
static void confirm(const struct visit_rules *rules, struct visitor *visitor, unsigned *confirmed)
{
	enum verdict verdict = verdict_of(visitor);

	if (verdict == VERDICT_PASS || confirmed[verdict] == MOST_CONFIRMED ||
	    visitor->session.options.backend == BACKEND_NONE ||
	    session_check_time(&visitor->session, &(struct error){ 0 }) < 0)
		return;
	measure_batch(rules, visitor, 1);
	confirmed[verdict] += verdict_of(visitor) == verdict;
}

static void show_progress(const struct visit_rules *rules, size_t done, size_t count)
{
	char text[64];

	snprintf(text, sizeof(text), "%zu of %zu CPUs", done, count);
	if (rules->kinds[0].options.progress)
		rules->kinds[0].options.progress(text);
}

void batches_measure(const struct visit_rules *rules, const struct visits *visits)
{
	struct run *whole = rules->whole;
	struct visitor *visitors = pool_alloc(whole->pool, MAX_BATCH, sizeof(*visitors));
	size_t most_notes = whole->notes.count + MOST_NOTES, count;
	unsigned confirmed[VERDICT_FAIL + 1] = { 0 };

	for (size_t done = 0; done < visits->count; done += count) {
		for (count = 0; done + count < visits->count &&
				visits->at[done + count]->batch == visits->at[done]->batch;
		     count++)
			visitors[count].visit = visits->at[done + count];
		show_progress(rules, done, visits->count);
		measure_batch(rules, visitors, count);
		for (struct visitor *one = visitors; one < visitors + count; one++) {
			const struct topology_cpu *cpu = one->visit->cpu;

			if (count > 1)
				confirm(rules, one, confirmed);
			readers_add_visit(whole, one->part, cpu->id,
					  one->session.pmu.id.hybrid ? core_kind_name(cpu) : NULL);
		}
	}
	if (whole->notes.count <= most_notes)
		return;
	count = whole->notes.count - most_notes;
	whole->notes.count = most_notes;
	run_add_note(whole, "%zu further notes about single CPUs are left out.", count);
}
