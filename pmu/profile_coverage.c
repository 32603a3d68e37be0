/* A profile's "cpus" and "lends_to". */
#include <string.h>

#include "msr/base/text.h"
#include "pmu/profile_keys.h"

/* "0x1a", or "0x30-0x4f". */
static void read_range(const struct key *key, unsigned limit, unsigned *first, unsigned *last)
{
	const char *text = json_string_value(key->value);
	char copy[32] = "";
	uint64_t low = 0, high = 0;

	text_append(copy, sizeof(copy), "%s", text ? text : "");

	char *dash = strchr(copy, '-');
	const char *upper = dash ? dash + 1 : copy;

	if (dash)
		*dash = '\0';
	if (strncasecmp(copy, "0x", 2) != 0 || strncasecmp(upper, "0x", 2) != 0 ||
	    !text_to_u64(copy, &low) || !text_to_u64(upper, &high) || low > high || high > limit) {
		key_fail(key, "must be a hex string up to 0x%x, or a range such as \"0x0-0x4\"",
			 limit);
		low = high = 0;
	}
	*first = low;
	*last = high;
}

static enum core_kind read_cores(const struct key *owner)
{
	static const char *const names[] = {
		[CORE_P] = "P-core", [CORE_E] = "E-core", [CORE_ATOM] = "Atom"
	};
	struct key cores = key_optional(owner, "cores");
	const char *name = key_text(&cores);

	for (enum core_kind kind = CORE_P; kind <= CORE_ATOM; kind++)
		if (text_is(name, names[kind]))
			return kind;
	if (name)
		key_fail(&cores, "must be P-core, E-core or Atom");
	return CORE_ANY;
}

static void read_cpu(struct cpu_coverage *coverage, const struct key *cpu)
{
	struct key family = key_required(cpu, "family");
	struct key models = key_required(cpu, "models");
	struct key steppings = key_optional(cpu, "steppings");
	struct cpu_range range = { .family = key_hex(&family, 0x1ff), .cores = read_cores(cpu) };

	for (size_t i = 0; i < key_length(&steppings, 16); i++) {
		struct key item = key_item(&steppings, i);
		unsigned first, last;

		read_range(&item, 0xf, &first, &last);
		range.steppings |= MSR_BITS(last, first);
	}
	if (!range.steppings)
		range.steppings = 0xffff;
	if (key_length(&models, PROFILE_CPU_RANGES) == 0)
		key_fail(&models, "is empty");
	for (size_t i = 0; i < key_length(&models, PROFILE_CPU_RANGES); i++) {
		struct key item = key_item(&models, i);

		read_range(&item, 0xff, &range.first_model, &range.last_model);
		if (coverage->count == PROFILE_CPU_RANGES)
			key_fail(&item, "is past the limit of %d models", PROFILE_CPU_RANGES);
		else
			coverage->ranges[coverage->count++] = range;
	}
}

void profile_read_coverage(struct cpu_coverage *coverage, const struct key *top)
{
	struct key cpus = key_optional(top, "cpus"), lends = key_optional(top, "lends_to");

	for (size_t i = 0; i < key_length(&cpus, PROFILE_CPU_RANGES); i++) {
		struct key cpu = key_item(&cpus, i);

		if (key_object(&cpu, "family models steppings cores"))
			read_cpu(coverage, &cpu);
	}
	if (key_object(&lends, "family cores")) {
		struct key family = key_required(&lends, "family");

		coverage->lends_from = key_hex(&family, 0x1ff);
		coverage->lends_to = read_cores(&lends);
	}
}
