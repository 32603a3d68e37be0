#include "pmu/counters/counters.h"

static int none_program(void *self, const struct pmu_pass *pass, struct error *err)
{
	(void)self, (void)pass, (void)err;
	return 0;
}

static int none_switch(void *self, struct error *err)
{
	(void)self, (void)err;
	return 0;
}

static int none_read(void *self, struct pmu_reading *reading, struct error *err)
{
	(void)self, (void)err;
	*reading = (struct pmu_reading){ .disturbance = DISTURBED_NOT };
	return 0;
}

static void none_close(void *self)
{
	(void)self;
}

struct counters counters_none(void)
{
	static const struct counters_ops ops = {
		none_program, none_switch, none_switch, none_read, none_close,
	};

	return (struct counters){ &ops, NULL };
}
