/* A 64-bit hash of everything that decides how the memory system will answer an access. */
#include <string.h>

#include "msr/base/rng.h"
#include "msr/sim/state.h"

static uint64_t mix(uint64_t word)
{
	return rng_next(&word);
}

/* Tags are hashed with their age, not their way: the same contents can sit in any ways. */
static uint64_t hash_cache(const struct cache *cache)
{
	uint64_t sum = 0;

	for (uint32_t i = 0; i < cache->set_count; i++) {
		const struct cache_set *set = &cache->sets[i];
		uint64_t order = set->order ^ CACHE_FIRST_ORDER;

		/* Empty ways are the oldest. */
		for (unsigned age = 0; age <= cache->oldest; age += 4) {
			uint64_t tag = set->tags[(order >> age) & 0xf];

			if (!tag)
				break;
			sum += mix(tag << 8 | age);
		}
	}
	return sum;
}

static uint64_t hash_lines(const struct chunk *chunk)
{
	uint64_t sum = 0, word;

	_Static_assert(sizeof(struct line) == sizeof(word), "a line's record is one word");
	for (unsigned i = 0; i < CHUNK_LINES; i++) {
		memcpy(&word, &chunk->lines[i], sizeof(word));
		if (word)
			sum += mix(mix(i) ^ word);
	}
	return sum;
}

static uint64_t hash_stream(uint64_t hash, const struct stream *stream)
{
	return mix(hash ^ ((uint64_t)stream->last << 32 | (uint32_t)stream->step));
}

static uint64_t hash_core(const struct sim *sim, uint64_t hash, const struct core *core)
{
	hash = mix(hash ^ hash_cache(&core->l1));
	hash = mix(hash ^ hash_cache(&sim->l2s[core->l2].cache));
	hash = mix(hash ^ hash_cache(&core->first_tlb));
	hash = mix(hash ^ hash_cache(&core->tlb_4k));
	hash = mix(hash ^ hash_cache(&core->tlb_2m));
	for (size_t i = 0; i < ARRAY_SIZE(core->pages); i++)
		hash = hash_stream(hash_stream(hash, &core->pages[i]), &core->l3_pages[i]);
	return mix(hash_stream(hash, &core->loads) ^ core->arriving);
}

/* The caches of a core that does not run can only lose lines, which the lines' records show. */
uint64_t sim_fingerprint(const struct sim *sim, uint32_t cores)
{
	uint64_t hash = mix(cores);
	uint32_t domains = 0;

	each_bit (core, cores) {
		hash = hash_core(sim, hash, &sim->cores[core]);
		domains |= BIT(sim->cores[core].domain);
	}
	each_bit (domain, domains)
		hash = mix(hash ^ hash_cache(&sim->domains[domain].l3));
	for (size_t i = 0; i < CHUNK_COUNT; i++)
		if (sim->chunks[i])
			hash = mix(hash ^ hash_lines(sim->chunks[i]));
	return hash;
}
