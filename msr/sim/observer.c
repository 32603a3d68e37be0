/* Tells a test's oracle what each counter should have counted, beside what it did count. */
#include "msr/sim/state.h"

struct sim_reading *sim_add_reading(const struct sim *sim, struct counter *counter, double truth,
				    double counted)
{
	struct sim_reading *reading = &counter->reading;

	if (reading->window != sim->window)
		*reading = (struct sim_reading){ .window = sim->window };
	reading->truth += truth;
	reading->counted += counted;
	return reading;
}

/* `whose` says where the counters are, and what ran there. */
static void report(const struct sim *sim, const struct counter *counters,
		   const struct sim_reading *whose)
{
	for (unsigned i = 0; i < SIM_MAX_COUNTERS; i++) {
		const struct sim_reading *own = &counters[i].reading;
		struct sim_reading reading = *whose;

		if (own->window != sim->window)
			continue;
		reading.window = own->window;
		reading.counter = i;
		reading.select = own->select;
		reading.offcore = own->offcore;
		reading.truth = own->truth;
		reading.counted = own->counted;
		sim->observer(sim->observer_context, &reading);
	}
}

void sim_report_readings(struct sim *sim)
{
	struct sim_reading all = { 0 };
	bool ran = false;

	for (unsigned i = 0; i < sim->cpu_count; i++) {
		const struct cpu *cpu = &sim->cpus[i];
		const struct sim_reading own = { .cpu = i,
						 .accesses = cpu->accesses,
						 .strays = cpu->strays };

		if (cpu->window != sim->window)
			continue;
		ran = true;
		all.accesses += own.accesses;
		all.strays += own.strays;
		report(sim, cpu->general, &own);
	}
	for (size_t i = 0; ran && i < sim->box_count; i++) {
		all.box = sim->boxes[i].type->name;
		all.unit = sim->boxes[i].index;
		all.cpu = sim->boxes[i].first_cpu;
		report(sim, sim->boxes[i].counters, &all);
	}
}
