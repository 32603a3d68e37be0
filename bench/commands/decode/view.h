/* One register value on several CPUs, as a page. */
#pragma once

#include "bench/commands/event_facts.h"

struct decoding {
	const char *register_name;
	uint64_t value;
	LIST(struct value_facts *) readings; /* one for each CPU */
};

struct page *decoding_page(const struct decoding *decoding);
