#include "bench/commands/bench/shapes.h"

#include <stdio.h>
#include <string.h>

#include "bench/measure/shape.h"
#include "msr/base/size.h"

#define MAX_VALUES 64

const struct option_spec shape_options[] = {
	{ "size", 0, "SIZE", "over all arrays and threads: 16kB, 1GiB or A..B" },
	{ "threads", 0, "N", "pinned threads, which share the size (default 1)" },
	{ "node", 0, "WHERE", "a node, local (the default), remote, interleave or first-touch" },
	{ "pages", 0, "KIND", "small, huge (the default) or 1g" },
	{ "stride", 0, "SIZE", "from link to link (default 128); makes a stream scalar" },
	{ "offset", 0, "BYTES", "of the first access: 60 splits a line, and 4092 a page" },
	{ "window", 0, "SIZE", "shuffle a chase within windows (default: fully random)" },
	{ "chains", 0, "N", "follow up to 14 chases side by side" },
	{ "holder", 0, "CORE", "whose cache has the lines: none, peer, near or remote" },
	{ "state", 0, "STATE", "of the holder's lines: clean, dirty or shared" },
	{ "flush", 0, "on|off", "before each lap (default: on to count, off to time)" },
	{ "prefetch", 0, "WHICH", "on, off, only NAME+NAME, or no-NAME, as in no-l2-stream" },
	{ "isa", 0, "NAME", "scalar, sse2, avx or avx512" },
	{ "sections", 0, "N", "walk 1, 2, 4 or 8 parts of each array side by side" },
	{ "stores", 0, "KIND", "cached or nt (non-temporal), for copy and triad" },
	{ 0 },
};

static const char *const switches[] = { "off", "on", NULL };

static int parse_kernel(const struct args *args, enum kernel_kind *kind, struct error *err)
{
	const char *name = args->operands[0];
	char names[256] = "";

	if (!name && args_has(args, "matrix"))
		name = "load";
	if (args->operand_count > 1)
		return error_set(err, ERROR_USAGE, "give one kernel, and a size as --size SIZE",
				 "unexpected argument '%s'", args->operands[1]);
	for (*kind = KERNEL_CHASE; *kind <= KERNEL_FALSE_SHARING; ++*kind) {
		if (*kind > KERNEL_TRIAD && *kind < KERNEL_STORE_PARTIAL)
			continue;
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

static int parse_node(const struct args *args, struct experiment *shape, struct error *err)
{
	const char *text = args_text(args, "node");
	int node;

	for (enum home home = HOME_LOCAL; text && home_names[home]; home++) {
		if (home != HOME_NODE && strcasecmp(text, home_names[home]) == 0) {
			shape->home = home;
			return 0;
		}
	}
	if (args_id(args, "node", &node, err) < 0)
		return error_remedy(
			err, "give a node's number, local, remote, interleave or first-touch");
	shape->home = text ? HOME_NODE : HOME_LOCAL;
	shape->node = MAX(node, 0);
	return 0;
}

/* "A+B" leaves only those on, and "no-A+no-B" all but those. */
static int parse_prefetch(const struct args *args, struct experiment *shape, struct error *err)
{
	const char *text = args_text(args, "prefetch"), *word = text;
	int on = 0;

	if (args_choice(args, "prefetch", switches, &on, err) == 0) {
		shape->prefetch = !text ? PREFETCH_UNKNOWN : on ? PREFETCH_ON : PREFETCH_OFF;
		return 0;
	}
	on = strncasecmp(text, "no-", 3) == 0;
	shape->prefetch = on ? PREFETCH_ON : PREFETCH_OFF;
	do {
		size_t length = strcspn(word, "+");
		char names[128] = "", spelt[32];
		uint32_t named = 0;

		for (unsigned i = 0; i < PREFETCHERS; i++) {
			snprintf(spelt, sizeof(spelt), "%s%s", on ? "no-" : "",
				 prefetcher_names[i]);
			named |= strlen(spelt) == length && !strncasecmp(word, spelt, length)
					 ? BIT(i)
					 : 0;
			text_join(names, sizeof(names), ", ", prefetcher_names[i]);
		}
		if (!named)
			return error_remedy(
				err, "give on, off, NAME+NAME or no-NAME+no-NAME, from %s", names);
		shape->prefetch_except |= named;
		word += length;
	} while (*word++);
	return 0;
}

static int misapplied(const char *option, const char *applies_to, struct error *err)
{
	return error_set(err, ERROR_USAGE, "leave it out", "--%s applies only to %s", option,
			 applies_to);
}

static int parse_variant(const struct args *args, struct experiment *shape, bool counts,
			 struct error *err)
{
	static const char *const splits[] = { "1", "2", "4", "8", NULL };
	int isa = ISA_SCALAR, stores = 0, split = 0;
	bool streams = kernel_has_vectors(shape->kernel);

	if (args_choice(args, "isa", isa_names, &isa, err) < 0 ||
	    args_choice(args, "stores", stores_names + STORES_CACHED, &stores, err) < 0 ||
	    args_choice(args, "sections", splits, &split, err) < 0)
		return -1;
	if (args_has(args, "stores") && shape->kernel != KERNEL_COPY &&
	    shape->kernel != KERNEL_TRIAD)
		return misapplied("stores", "copy and triad", err);
	if (STORES_CACHED + stores == STORES_NT)
		shape->kernel = shape->kernel == KERNEL_COPY ? KERNEL_COPY_NT : KERNEL_TRIAD_NT;
	shape->isa = isa;
	shape->sections = args_has(args, "sections") ? 1 << split : 0;
	shape->vector = streams && !args_has(args, "isa") && !shape->stride &&
			!args_has(args, "offset") && (!counts || shape->sections);
	if (streams && !counts && args_has(args, "isa") && isa == ISA_SCALAR && !shape->stride)
		shape->stride = sizeof(double);
	return 0;
}

static int parse_shape(const struct args *args, struct experiment *shape, bool counts,
		       struct error *err)
{
	int pages = PAGES_HUGE, holder = HOLDER_NONE, state = LINES_CLEAN, flush;
	uint64_t threads, chains = 0, offset = 0;

	if (parse_kernel(args, &shape->kernel, err) < 0 ||
	    args_choice(args, "holder", holder_names, &holder, err) < 0)
		return -1;
	threads = experiment_threads(shape);
	flush = counts || args_has(args, "holder");
	if (parse_size(args, "size", &shape->bytes, err) < 0 ||
	    parse_size(args, "stride", &shape->stride, err) < 0 ||
	    parse_size(args, "window", &shape->window, err) < 0 ||
	    parse_node(args, shape, err) < 0 || parse_prefetch(args, shape, err) < 0 ||
	    args_number(args, "threads", 1, TOPOLOGY_MAX_CPUS, &threads, err) < 0 ||
	    args_number(args, "chains", 1, MAX_CHAINS, &chains, err) < 0 ||
	    args_number(args, "offset", 0, PAGE_BYTES - 1, &offset, err) < 0 ||
	    args_choice(args, "pages", pages_names, &pages, err) < 0 ||
	    args_choice(args, "state", line_state_names, &state, err) < 0 ||
	    args_choice(args, "flush", switches, &flush, err) < 0 ||
	    parse_variant(args, shape, counts, err) < 0)
		return -1;
	if (args_has(args, "state") && !args_has(args, "holder"))
		return error_set(err, ERROR_USAGE, "add --holder",
				 "--state applies only to lines that have a holder");
	if (shape->kernel == KERNEL_FALSE_SHARING &&
	    (args_has(args, "size") || args_has(args, "flush")))
		return misapplied(
			args_has(args, "size") ? "size" : "flush",
			"kernels that walk a set, and false-sharing has one word a thread", err);
	shape->threads = threads;
	shape->chains = chains;
	shape->offset = offset;
	shape->pages = pages;
	shape->holder = holder;
	shape->state = holder ? state : LINES_CLEAN;
	shape->keep_cached = !flush || shape->kernel == KERNEL_FALSE_SHARING;
	/* With --matrix, each option goes to whichever of its two kernels it applies to. */
	if (!args_has(args, "matrix") && shape_check(shape, err) < 0)
		return error_set(err, ERROR_USAGE, err->remedy, "--%s", err->cause);
	return 0;
}

struct values {
	const char **at;
	size_t count;
};

/* Two sizes to the octave, 1 and 1.5 times a power of two, as caches have. */
static size_t next_size(size_t bytes, size_t last)
{
	size_t half_octave = bytes > 1 ? BIT(62 - __builtin_clzll(bytes)) : 1;

	return MIN((bytes / half_octave + 1) * half_octave, last);
}

static int expand_range(struct values *values, struct pool *pool, const char *text,
			struct error *err)
{
	const char *dots = strstr(text, "..");
	size_t bytes, last;

	/* After three dots, ".1GiB" would pass for a size. */
	if (dots[2] == '.' ||
	    !size_parse(pool_format(pool, "%.*s", (int)(dots - text), text), &bytes) ||
	    !size_parse(dots + 2, &last) || bytes > last)
		return error_set(err, ERROR_USAGE, "give a rising range, such as 16KiB..1GiB",
				 "bad --size '%s'", text);
	for (;; bytes = next_size(bytes, last)) {
		size_t unit = bytes % MIB == 0 ? MIB : bytes % KIB == 0 ? KIB : 1;

		list_add(pool, *values,
			 pool_format(pool, "%zu%s", bytes / unit,
				     unit == MIB   ? "MiB"
				     : unit == KIB ? "KiB"
						   : ""));
		if (bytes == last)
			return 0;
	}
}

static int split_list(struct values *values, struct pool *pool, const char *option,
		      const char *text, struct error *err)
{
	const char *rest = text;

	do {
		size_t start = strspn(rest, " "), end = strcspn(rest, ","), length = end - start;
		uint64_t number;

		while (length && rest[start + length - 1] == ' ')
			length--;

		const char *value = pool_format(pool, "%.*s", (int)length, rest + start);

		/* "1,5GB" and "65,536" are each meant as one size. */
		if (text_is(option, "size") && text_to_u64(value, &number) && number < KIB)
			return error_set(err, ERROR_USAGE,
					 "write one size without a comma, or a list with units, as "
					 "in 16kB,1GiB",
					 "bad --size '%s'", text);
		for_each (earlier, *values)
			if (strcasecmp(earlier, value) == 0)
				return error_set(err, ERROR_USAGE, "give each value once",
						 "--%s has '%s' twice", option, value);
		if (values->count == MAX_VALUES)
			return error_set(err, ERROR_USAGE, "give fewer",
					 "--%s has more than %d values", option, MAX_VALUES);
		list_add(pool, *values, value);
		rest += end;
	} while (*rest++);
	return 0;
}

static int find_varied(struct shapes *shapes, struct values *values, struct pool *pool,
		       const struct args *args, struct error *err)
{
	for (const struct option_spec *option = shape_options; option->name; option++) {
		const char *text = or_empty(args_text(args, option->name));
		bool range = text_is(option->name, "size") && strstr(text, "..");

		if (!range && !strchr(text, ','))
			continue;
		if (shapes->varied)
			return error_set(err, ERROR_USAGE, "vary one thing at a time",
					 "--%s and --%s both have several values", shapes->varied,
					 option->name);
		shapes->varied = option->name;
		shapes->range = range;
		if (range ? expand_range(values, pool, text, err)
			  : split_list(values, pool, option->name, text, err))
			return -1;
	}
	return 0;
}

int shapes_from_args(struct shapes *shapes, struct pool *pool, const struct args *args, bool counts,
		     struct error *err)
{
	struct values values = { 0 };
	struct args single = *args;

	*shapes = (struct shapes){ .varied = NULL };
	if (find_varied(shapes, &values, pool, args, err) < 0)
		return -1;
	for (size_t i = 0; i < MAX(values.count, 1); i++) {
		struct experiment *shape =
			list_add(pool, shapes->experiments, pool_alloc(pool, 1, sizeof(*shape)));

		for (size_t j = 0; values.count && j < single.given_count; j++)
			if (text_is(single.given[j].name, shapes->varied))
				single.given[j].value = values.at[i];
		if (parse_shape(&single, shape, counts, err) < 0)
			return -1;
		shape->name = values.count
				      ? pool_format(pool, "%s=%s", shapes->varied, values.at[i])
				      : kernel_names[shape->kernel];
	}
	return 0;
}
