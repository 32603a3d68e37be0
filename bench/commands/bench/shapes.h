/* From bench's options to experiments: one, or one for each value of the option that varies. */
#pragma once

#include "bench/commands/args.h"
#include "bench/model/experiment.h"

extern const struct option_spec shape_options[];

struct shapes {
	struct experiments experiments; /* named after the kernel, or "OPTION=VALUE" */
	const char *varied;		/* the option; NULL if none varies */
	bool range;			/* it is --size A..B */
};

/* What is left out follows the audit if it `counts`, and otherwise is whatever runs fastest. */
int shapes_from_args(struct shapes *shapes, struct pool *pool, const struct args *args, bool counts,
		     struct error *err);
