#include "bench/commands/run/list.h"

#include "bench/measure/stage.h"
#include "bench/model/audit_plan.h"
#include "bench/model/readers.h"
#include "bench/record/experiments.h"
#include "msr/base/size.h"

static struct planned_machine plan_machine(const struct session *session)
{
	const struct topology *topology = &session->machine.topology;
	/* Without CPUID or a profile of its own, the number would be a guess. */
	bool known =
		session->pmu.id.pmu_version || session->pmu.family != family_find("architectural");

	return (struct planned_machine){
		.profile = session->profile ? session->profile->name : NULL,
		.packages = topology->packages,
		.nodes = topology->node_count,
		.cpus = topology->cpu_count,
		.counters = known ? __builtin_popcount(session->pmu.counters) : -1,
		.mcdram = session->hardware->mcdram,
	};
}

static struct planned_experiment plan_experiment(const struct session *session,
						 const struct experiment *experiment)
{
	struct stage stage;
	struct planned_experiment planned = { experiment->name, experiment->summary,
					      stage_experiment(&stage, session, experiment),
					      .cpu = -1, .node = -1 };

	if (experiment->optional)
		planned.summary = pool_format(session->run->pool, "%s (only by name)",
					      or_empty(experiment->summary));
	if (planned.skipped)
		return planned;
	planned.cpu = (int)stage.cpu;
	planned.node = (int)stage.node;
	planned.bytes = stage.bytes;
	for (size_t i = 0; i < stage.holder_count; i++)
		list_add(session->run->pool, planned.holders, stage.holders[i]);
	return planned;
}

static void add_row(struct page *page, const struct planned_experiment *planned)
{
	char holders[32] = "";

	if (planned->skipped) {
		PAGE_ROW(page, planned->name, "-", "-", "-", "-");
		page_cell(page, "%s (not here: %s)", or_empty(planned->summary), planned->skipped);
		return;
	}
	for_each (holder, planned->holders)
		text_append(holders, sizeof(holders), holder_index ? ",%u" : "%u", holder);
	PAGE_ROW(page, planned->name);
	page_cell(page, "%d", planned->cpu);
	page_cell(page, "%d", planned->node);
	page_cell(page, "%s", *holders ? holders : "-");
	page_cell(page, "%s", SIZE_TEXT(planned->bytes));
	page_cell(page, "%s", or_empty(planned->summary));
}

static void add_batches(struct page *page, const struct audit_plan *plan, bool verbose)
{
	struct cpu_ids cpus = { 0 };

	page_text(page, "Then %zu experiments on single CPUs, those of a batch at once%s:",
		  plan->visits.count, verbose ? "" : " (-v lists them)");
	PAGE_TABLE(page, ">batch", "CPUs");
	for_each (planned, plan->visits) {
		if (planned.cpu >= 0)
			list_add(page->pool, cpus, planned.cpu);
		if (planned_index + 1 < plan->visits.count &&
		    plan->visits.at[planned_index + 1].batch == planned.batch)
			continue;
		PAGE_ROW(page, pool_format(page->pool, "%zu", planned.batch),
			 cpu_ids_ranges(page->pool, &cpus));
		list_clear(cpus);
	}
	if (!verbose)
		return;
	PAGE_TABLE(page, "experiment", ">cpu", ">node", ">holders", ">bytes", "what it does");
	for_each (planned, plan->visits)
		add_row(page, &planned);
}

static void add_plan(struct page *page, const struct audit_plan *plan, bool verbose)
{
	const struct planned_machine *machine = &plan->machine;

	page_text(page, "Packages: %u, nodes: %zu, CPUs: %zu, profile: %s%s", machine->packages,
		  machine->nodes, machine->cpus, machine->profile ? machine->profile : "none",
		  machine->counters < 0
			  ? ""
			  : pool_format(page->pool, ", usable counters: %d", machine->counters));
	PAGE_TABLE(page, "experiment", ">cpu", ">node", ">holders", ">bytes", "what it does");
	for_each (planned, plan->experiments)
		add_row(page, &planned);
	if (plan->visits.count)
		add_batches(page, plan, verbose);
}

static int plan_other_kind(struct audit_plan *plan, struct session *session,
			   const struct experiments *experiments, struct error *err)
{
	const struct topology_cpu *other = session_other_kind(session);
	struct pool *pool = session->run->pool;

	if (!other)
		return 0;
	if (session_move(session, other->id, POOL_COPY(pool, readers_new_part(session->run)), err) <
	    0)
		return -1;
	for_each (experiment, *experiments) {
		struct planned_experiment planned = plan_experiment(session, experiment);

		planned.name = pool_format(pool, "%s@%s", planned.name, core_kind_name(other));
		list_add(pool, plan->experiments, planned);
	}
	return 0;
}

static void plan_visits(struct audit_plan *plan, const struct session *model,
			const struct visits *visits)
{
	struct pool *pool = model->run->pool;

	for_each (visit, *visits) {
		struct run part = readers_new_part(model->run);
		struct session session;

		visit_session(&session, model, visit, &part);
		for_each (experiment, visit->experiments) {
			struct planned_experiment planned = plan_experiment(&session, experiment);

			planned.name = pool_format(pool, "%s@cpu%u", planned.name, visit->cpu->id);
			planned.batch = visit->batch;
			list_add(pool, plan->visits, planned);
		}
	}
}

int list_experiments(const struct invocation *call, struct session *session,
		     const struct experiments *experiments, const struct visits *visits,
		     struct error *err)
{
	const struct session first = *session;
	const struct experiments all = stage_further_homes(session, experiments);
	struct audit_plan plan = { .machine = plan_machine(session) };
	struct page *page = page_new();

	for_each (experiment, all)
		list_add(page->pool, plan.experiments, plan_experiment(session, experiment));
	for_each (note, session->run->notes)
		list_add(page->pool, plan.notes, note);
	if (plan_other_kind(&plan, session, experiments, err) < 0) {
		page_free(page);
		return -1;
	}
	plan_visits(&plan, &first, visits);
	add_plan(page, &plan, call->verbose);
	report_add_notes(page, call->record);
	return command_list(call, &audit_plan_table, &plan, page, err);
}
