#include "bench/machine/machine.h"

#include <stdlib.h>

#include "msr/base/memory.h"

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
	plan.chains = job->chains;
	/*
	 * Arrays start at the same offset in a page. Otherwise a load can trail a store to the same
	 * offset, which the core takes for a dependence.
	 */
	plan.pitch = roundup(plan.pitch, PAGE_BYTES);
	plan.steps /= MAX(job->pieces, 1);
	kernel_split(&plan, job->sections ? job->sections : plan.sections);
	return plan;
}

size_t page_bytes(enum pages pages)
{
	return pages == PAGES_SMALL ? PAGE_BYTES : pages == PAGES_HUGE ? HUGE_PAGE_BYTES : GIB;
}

/* page_nodes holds each node plus one, so that 0 is a page that has not been looked for. */
unsigned buffer_node_at(const struct buffer *buffer, size_t offset)
{
	unsigned found = buffer->page_nodes ? buffer->page_nodes[offset / PAGE_BYTES] : 0;

	return found ? found - 1 : buffer->node;
}

bool buffer_note_page(struct buffer *buffer, size_t page, int node)
{
	if (node < 0 || (!buffer->first_touch && !buffer->interleave.count))
		return node != (int)buffer->node;
	if (!buffer->page_nodes)
		buffer->page_nodes =
			must_have(calloc(howmany(buffer->bytes, PAGE_BYTES), sizeof(uint16_t)));
	if (!buffer->page_nodes[page])
		buffer->page_nodes[page] = node + 1;
	return buffer->page_nodes[page] != node + 1;
}

int buffer_check_strays(const struct buffer *buffer, size_t strays, struct error *err)
{
	const char *remedy =
		"stop whatever moves pages (numad, a cpuset change), and free memory there";
	size_t pages = howmany(buffer->bytes, PAGE_BYTES);

	if (!strays)
		return 0;
	if (buffer->page_nodes)
		return error_set(err, ERROR_PLACEMENT, remedy,
				 "%zu of %zu pages have left their first node", strays, pages);
	return error_set(err, ERROR_PLACEMENT, remedy,
			 "%zu of %zu pages are not on node %u, where they were put", strays, pages,
			 buffer->node);
}
