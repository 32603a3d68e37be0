#include "bench/machine/machine.h"

void machine_close(struct machine *machine)
{
	if (machine->ops)
		machine->ops->close(machine->self);
	topology_free(&machine->topology);
	*machine = (struct machine){ .ops = NULL };
}

struct kernel_plan job_plan(const struct job *job)
{
	struct kernel_plan plan = kernel_plan(job->kind, job->isa, job->bytes,
					      job->stride ? job->stride : LINE_BYTES);

	plan.offset = job->offset % PAGE_BYTES;
	return plan;
}

int buffer_check_strays(const struct buffer *buffer, size_t strays, struct error *err)
{
	if (!strays)
		return 0;
	return error_set(
		err, ERROR_PLACEMENT,
		"stop whatever moves pages (numad, a cpuset change), and free memory there",
		"%zu of %zu pages are not on node %u, where they were put", strays,
		(size_t)howmany(buffer->bytes, PAGE_BYTES), buffer->node);
}
