#include "bench/measure/cpu_list.h"

#include <string.h>

#include "msr/base/text.h"

static bool read_range(char *word, uint64_t *first, uint64_t *last)
{
	const char *from = strsep(&word, "-");

	return text_to_u64(from, first) && text_to_u64(word ? word : from, last) &&
	       *first <= *last && *last <= UINT32_MAX;
}

const bool *cpu_list_read(struct pool *pool, const struct topology *topology, const char *text,
			  struct error *err)
{
	bool *listed = pool_alloc(pool, topology->cpu_count, sizeof(*listed));
	char *rest = memcpy(pool_alloc(pool, strlen(text) + 1, 1), text, strlen(text)), *word;
	bool any = false;
	uint64_t first, last;

	while ((word = strsep(&rest, ", \t\r\n"))) {
		if (!*word)
			continue;
		if (strcasecmp(word, "all") == 0) {
			for (size_t i = 0; i < topology->cpu_count; i++)
				listed[i] |= topology->cpus[i].allowed;
			any = true;
			continue;
		}
		any = read_range(word, &first, &last);
		if (!any)
			break;
		for (uint64_t id = first; id <= last; id++) {
			if (topology_check_cpu(topology, id, err) < 0)
				return NULL;
			listed[topology_cpu(topology, id) - topology->cpus] = true;
		}
	}
	if (any)
		return listed;
	error_set(err, ERROR_USAGE, "give a CPU's number, a list such as 0-7,16, or all",
		  "bad --cpu '%.80s'", text);
	return NULL;
}
