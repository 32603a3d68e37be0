#include "bench/commands/bench/request.h"

#include "bench/measure/facts.h"

static int misapplied(const char *option, const char *applies_to, struct error *err)
{
	return error_set(err, ERROR_USAGE, "leave it out", "--%s applies only to %s", option,
			 applies_to);
}

/* An option that would change nothing is refused, or its figure would be taken for an answer. */
static int settle_kernel(struct timing_request *request, struct error *err)
{
	bool chase = request->kind == KERNEL_CHASE;

	if (chase && request->isa > ISA_SCALAR)
		return misapplied("isa", "streams, as a chase is always scalar", err);
	if (request->stride && request->isa > ISA_SCALAR)
		return misapplied("stride", "a chase or to --isa scalar", err);
	if (chase || request->stride)
		request->isa = ISA_SCALAR;
	if (!request->stride)
		request->stride = chase			       ? CHASE_STRIDE
				  : request->isa == ISA_SCALAR ? sizeof(double)
							       : LINE_BYTES;

	if (request->order.window && !chase)
		return misapplied("window", "a chase", err);
	if (request->sections != TIMING_CHOOSE && request->isa == ISA_SCALAR)
		return misapplied("sections", "vector streams", err);
	if (request->stores != TIMING_CHOOSE && kernel_of(request->kind)->arrays == 1)
		return misapplied("stores", "copy and triad", err);
	if (request->stride % sizeof(double))
		return error_set(err, ERROR_USAGE, "give a multiple of 8 bytes", "bad --stride %zu",
				 request->stride);
	if (request->order.window && request->order.window < request->stride)
		return error_set(err, ERROR_USAGE, "widen the window",
				 "a window of %zu bytes is less than the stride of %zu",
				 request->order.window, request->stride);
	return 0;
}

static int settle_place(struct timing_request *request, const struct topology *topology,
			struct error *err)
{
	for (size_t i = 0; request->cpu == TIMING_CHOOSE && i < topology->cpu_count; i++)
		if (topology->cpus[i].allowed)
			request->cpu = (int)topology->cpus[i].id;
	if (topology_check_cpu(topology, request->cpu, err) < 0)
		return -1;
	return request->node == TIMING_CHOOSE ? 0
					      : topology_check_node(topology, request->node, err);
}

size_t request_cache_bytes(const struct timing_request *request)
{
	const struct topology_cpu *cpu = topology_cpu(&request->machine->topology, request->cpu);

	return MAX(cpu->l2_bytes, cpu->l3_bytes);
}

/* STREAM's rule: four times the caches that the threads could have between them. */
static size_t beyond_caches(const struct timing_request *request)
{
	const struct topology *topology = &request->machine->topology;
	size_t caches = 1;

	for (size_t i = 0; i < topology->cpu_count; i++) {
		const struct topology_cpu *cpu = &topology->cpus[i];

		caches = MAX(caches, (size_t)((cpu->l3 >= 0 ? cpu->l3 : cpu->l2) + 1));
	}
	caches = MIN(caches, request->threads);
	return MAX(4 * caches * request_cache_bytes(request), 256 * MIB);
}

int request_settle(struct timing_request *request, struct error *err)
{
	const struct machine *machine = request->machine;

	if (settle_kernel(request, err) < 0 || settle_place(request, &machine->topology, err) < 0)
		return -1;
	if (request->isa > (int)machine->widest_isa) {
		error_set(err, ERROR_UNAVAILABLE, "", "this CPU or its operating system lacks %s",
			  isa_names[request->isa]);
		return error_remedy(err, "use --isa %s, or leave the option out",
				    isa_names[machine->widest_isa]);
	}
	if (!request->bytes)
		request->bytes = beyond_caches(request);
	return 0;
}

unsigned request_node(const struct timing_request *request, const struct topology_cpu *cpu)
{
	const struct topology_node *nearest =
		topology_nearest_node(&request->machine->topology, cpu);

	if (request->node != TIMING_CHOOSE)
		return request->node;
	return nearest ? nearest->id : 0;
}

struct timing *request_describe(const struct timing_request *request)
{
	struct run *run = request->run;
	struct timing timing = {
		.kernel = request->kind,
		.threads = request->threads,
		.stride = request->isa == ISA_SCALAR ? request->stride : 0,
		.order =
			request->kind == KERNEL_CHASE ? POOL_COPY(run->pool, request->order) : NULL,
	};
	struct cpu_id id;

	cpu_identify(&id, &request->machine->cpuid);
	facts_describe(run, request->machine, &id, request->cpu);
	return run->timing = POOL_COPY(run->pool, timing);
}
