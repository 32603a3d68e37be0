#include "pmu/source.h"

#include <string.h>

#include "msr/base/text.h"

/* Wider groups come first, so that naming a set picks the shortest spelling. */
static const struct source_row {
	uint32_t sources;
	const char *name, *words;
} source_rows[] = {
	{ SOURCE_ANY, "any", "anywhere" },
	{ SOURCE_L1_MISS, "l1_miss", "beyond L1" },
	{ SOURCE_L2_MISS, "l2_miss", "beyond L2" },
	{ SOURCE_ANY_MISS, "any_miss", "beyond the last-level cache" },
	{ SOURCE_L1_HIT, "l1_hit", "L1" },
	{ SOURCE_FB_HIT, "fb_hit", "a fill buffer" },
	{ SOURCE_L2_HIT, "l2_hit", "L2" },
	{ SOURCE_LLC_HIT, "llc_hit", "L3" },
	{ SOURCE_LLC_HIT_PLAIN, "llc_hit_plain", "L3 (no snoop)" },
	{ SOURCE_LLC_HIT_CLEAN, "llc_hit_clean", "L3 (a peer's clean line)" },
	{ SOURCE_LLC_HIT_HITM, "llc_hit_hitm", "L3 (a peer's dirty line)" },
	{ SOURCE_LOCAL_DRAM, "local_dram", "local DRAM" },
	{ SOURCE_REMOTE_DRAM, "remote_dram", "remote DRAM" },
	{ SOURCE_REMOTE_FWD, "remote_fwd", "remote cache (clean forward)" },
	{ SOURCE_REMOTE_HITM, "remote_hitm", "remote cache (HITM)" },
	{ SOURCE_SNC_DRAM, "snc_dram", "far-cluster DRAM" },
	{ SOURCE_MCDRAM, "mcdram", "MCDRAM" },
	{ SOURCE_NEAR_CACHE, "near_cache", "another cache of this package" },
	{ SOURCE_OTHER, "other", "other memory or I/O" },
};

static bool spells(const char *text, size_t length, const char *name)
{
	return strlen(name) == length && strncmp(text, name, length) == 0;
}

uint32_t sources_parse(const char *names)
{
	uint32_t sources = 0;

	do {
		size_t length = strcspn(names, "+");
		size_t row = 0;

		while (!spells(names, length, source_rows[row].name))
			if (++row == ARRAY_SIZE(source_rows))
				return 0;
		sources |= source_rows[row].sources;
		names += length;
	} while (*names++ == '+');
	return sources;
}

static const char *spell(uint32_t sources, bool words, char *text, size_t size)
{
	*text = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(source_rows); i++) {
		const struct source_row *row = &source_rows[i];

		if ((sources & row->sources) != row->sources)
			continue;
		text_join(text, size, words ? " or " : "+", words ? row->words : row->name);
		sources &= ~row->sources;
	}
	return text;
}

const char *sources_name(uint32_t sources, char *text, size_t size)
{
	return spell(sources, false, text, size);
}

const char *sources_words(uint32_t sources, char *text, size_t size)
{
	return spell(sources, true, text, size);
}
