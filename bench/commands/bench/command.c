#include <string.h>

#include "bench/commands/bench/request.h"
#include "bench/commands/bench/view.h"
#include "bench/commands/command.h"
#include "msr/base/size.h"

static const struct option_spec options[] = {
	{ "size", 0, "SIZE", "over all arrays and threads: 16kB, 1GiB or A..B" },
	{ "cpu", 0, "N", "run on this CPU, and further threads near it" },
	{ "node", 0, "N", "put the memory on this node (default: each thread's own)" },
	{ "threads", 0, "N", "pinned threads, which share the size (default 1)" },
	{ "stride", 0, "SIZE", "from link to link (default 128); makes a stream scalar" },
	{ "window", 0, "SIZE", "shuffle a chase within windows (default: fully random)" },
	{ "pages", 0, "KIND", "small or huge (default)" },
	{ "isa", 0, "NAME", "scalar, sse2, avx or avx512" },
	{ "sections", 0, "N", "walk 1, 2, 4 or 8 parts of each array side by side" },
	{ "stores", 0, "KIND", "cached or nt (non-temporal), for copy and triad" },
	{ "seed", 0, "N", "the order of a chase (default 1)" },
	{ "matrix", 0, NULL, "every node against every node, and core against core" },
	{ 0 },
};

static int parse_kernel(const struct args *args, enum kernel_kind *kind, struct error *err)
{
	const char *name = args->operands[0];
	char names[128] = "";

	if (!name && args_has(args, "matrix"))
		name = "load";
	if (args->operand_count > 1)
		return error_set(err, ERROR_USAGE, "give one kernel, and a size as --size SIZE",
				 "unexpected argument '%s'", args->operands[1]);
	for (*kind = KERNEL_CHASE; *kind <= KERNEL_TRIAD; ++*kind) {
		if (name && strcasecmp(name, kernel_names[*kind]) == 0)
			return 0;
		text_join(names, sizeof(names), ", ", kernel_names[*kind]);
	}
	if (name)
		error_set(err, ERROR_USAGE, "", "unknown kernel '%s'", name);
	else
		error_set(err, ERROR_USAGE, "", "no kernel given");
	return error_remedy(err, "choose from %s", names);
}

static int parse_size(const struct args *args, const char *name, size_t *bytes, struct error *err)
{
	const char *text = args_text(args, name);

	if (!text || size_parse(text, bytes))
		return 0;
	return error_set(err, ERROR_USAGE, "give a size such as 4096, 16kB or 1GiB",
			 "bad --%s '%s'", name, text);
}

static int parse_range(const struct args *args, struct timing_request *request, struct error *err)
{
	const char *text = args_text(args, "size");
	const char *dots = text ? strstr(text, "..") : NULL;
	char first[64] = "";

	if (!dots)
		return parse_size(args, "size", &request->bytes, err);
	if (dots - text < (int)sizeof(first))
		memcpy(first, text, dots - text);
	/* After three dots, ".1GiB" would pass for a size. */
	if (dots[2] != '.' && size_parse(first, &request->bytes) &&
	    size_parse(dots + 2, &request->last_bytes) && request->bytes <= request->last_bytes)
		return 0;
	return error_set(err, ERROR_USAGE, "give a rising range, such as 16KiB..1GiB",
			 "bad --size '%s'", text);
}

static int parse_request(const struct args *args, struct timing_request *request, struct error *err)
{
	static const char *const splits[] = { "1", "2", "4", "8", NULL };
	uint64_t threads = 1;
	int pages = PAGES_HUGE, stores = 0, split = 0;

	if (parse_kernel(args, &request->kind, err) < 0 || parse_range(args, request, err) < 0 ||
	    parse_size(args, "stride", &request->stride, err) < 0 ||
	    parse_size(args, "window", &request->order.window, err) < 0 ||
	    args_id(args, "cpu", &request->cpu, err) < 0 ||
	    args_id(args, "node", &request->node, err) < 0 ||
	    args_number(args, "threads", 1, TOPOLOGY_MAX_CPUS, &threads, err) < 0 ||
	    args_number(args, "seed", 0, INT64_MAX, &request->order.seed, err) < 0 ||
	    args_choice(args, "pages", pages_names, &pages, err) < 0 ||
	    args_choice(args, "isa", isa_names, &request->isa, err) < 0 ||
	    args_choice(args, "stores", stores_names + STORES_CACHED, &stores, err) < 0 ||
	    args_choice(args, "sections", splits, &split, err) < 0)
		return -1;
	request->threads = threads;
	request->huge = pages == PAGES_HUGE;
	request->stores = args_has(args, "stores") ? STORES_CACHED + stores : TIMING_CHOOSE;
	request->sections = args_has(args, "sections") ? 1 << split : TIMING_CHOOSE;
	return 0;
}

static int run(struct invocation *call, struct error *err)
{
	struct machine machine;

	call->record = record_new(call->command->name, ORIGIN_MEASURED);

	struct timing_request request = { &machine, &call->record->run, call->console->progress,
					  .order.seed = 1, .isa = TIMING_CHOOSE };

	if (parse_request(call->args, &request, err) < 0 || machine_open_native(&machine, err) < 0)
		return -1;

	int status = args_has(call->args, "matrix") ? time_matrix(&request, err)
						    : time_kernel(request, err);

	machine_close(&machine);
	return status < 0 ? -1 : call->console->write_record(call, err);
}

const struct command command_bench = {
	.name = "bench",
	.rank = 80,
	.summary = "time one kernel: latency or bandwidth",
	.operands = "KERNEL",
	.description =
		"Times one of the audit's kernels, pinned and on placed memory: chase, load, "
		"store, store-nt, update, copy or triad. It needs no privilege and no "
		"counters. The default size is well beyond the caches. Whichever of --isa, "
		"--sections and --stores you leave out, a short trial sets to the fastest, "
		"and the result names it.",
	.options = { options, record_output_options },
	.examples = { "pmuaudit bench load --size 1GB",
		      "pmuaudit bench chase --size 16KiB..1GiB --format html -o latency.html",
		      "pmuaudit bench triad --threads 2 --stores cached",
		      "pmuaudit bench --matrix" },
	.run = run,
	.view = &view_bench,
};
