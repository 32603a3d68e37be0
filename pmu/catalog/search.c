#include "pmu/catalog/search.h"

#include <string.h>

#include "msr/base/text.h"
#include "pmu/catalog/names.h"

/* Nehalem's mask and Sandy Bridge's have only their first bits in common. */
static bool same_layout(const struct pmu_family *one, const struct pmu_family *other)
{
	return one->offcore_count && other->offcore_count &&
	       one->supplier_and_snoop == other->supplier_and_snoop;
}

static int ask_neighbours(struct search_word *word, const struct profile *profile, bool whole,
			  struct error *err)
{
	struct profile *other;

	for (size_t i = 0; profile_name(i); i++) {
		if (profile_load(&other, profile_name(i), err) < 0)
			return -1;

		uint64_t bits = same_layout(profile->family, other->family)
					? offcore_bits_named(other, word->text, whole)
					: 0;

		for (word->bits |= bits; bits; bits &= bits - 1)
			text_join(word->named_on[__builtin_ctzll(bits)], sizeof(*word->named_on),
				  ", ", other->name);
		profile_free(other);
	}
	return 0;
}

int search_prepare(struct search_word *word, const char *text, const struct profile *profile,
		   struct error *err)
{
	*word = (struct search_word){ .text = text, .amd = profile->family->vendor == VENDOR_AMD };
	if (strpbrk(text, "*?[") || !*meaning_key(text, strlen(text), word->key, sizeof(word->key)))
		return 0;
	name_plain(text, word->plain);

	/* A plain word such as "remote" is in too many bits' names to stand for them. */
	bool is_name = strchr(word->key, '_') || !strpbrk(text, "abcdefghijklmnopqrstuvwxyz");

	word->bits = offcore_bits_named(profile, text, true);
	if (word->bits || !is_name || !profile->family->offcore_count)
		return 0;
	word->bits = offcore_bits_named(profile, text, false);
	if (!word->bits && ask_neighbours(word, profile, true, err) < 0)
		return -1;
	return word->bits ? 0 : ask_neighbours(word, profile, false, err);
}

bool search_matches(const struct search_word *word, const struct catalog_entry *entry)
{
	char plain[2 * EVENT_NAME_SIZE];

	return entry_name_matches(entry, word->text) ||
	       (entry->description && strcasestr(entry->description, word->text)) ||
	       entry->event.offcore & word->bits ||
	       (word->amd && !entry_is_uncore(entry) && amd_has_part(&entry->event, word->key)) ||
	       (strlen(word->plain) > 2 &&
		strstr(name_plain(entry->event.name, plain), word->plain));
}
