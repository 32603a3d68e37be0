/*
 * The caches and the protocol between them: MESI among the cores of a domain, MESIF (or MOESI)
 * among domains. An L2 includes its L1s.
 */
#include "msr/sim/state.h"

#define EARLY_WRITE_BACK_SHARE (UINT32_MAX / 12)

static bool domain_holds(const struct sim *sim, const struct line *line, unsigned domain)
{
	return (line->l3 & BIT(domain)) || (line->l2 & sim->domains[domain].l2s);
}

static bool held_elsewhere(const struct sim *sim, const struct line *line, unsigned domain)
{
	return (line->l3 & ~BIT(domain)) || (line->l2 & ~sim->domains[domain].l2s);
}

static void note_transfer(struct sim *sim, unsigned channel, enum transfer transfer)
{
	counts_add(&sim->traffic, transfer_cell(channel, transfer), 1);
}

static void write_memory(struct sim *sim, const struct core *core, uint32_t number, enum kind kind)
{
	unsigned channel = sim_channel(sim, number);

	note_transfer(sim, channel, TRANSFER_WRITE);
	sim_note(sim, kind, DRAM_UNSNOOPED, core->place_of_channel[channel]);
}

static void drop_from_l1s(struct sim *sim, struct line *line, uint32_t number, unsigned l1s)
{
	each_bit (core, line->l1 & l1s)
		cache_remove(&sim->cores[core].l1, number);
	line->l1 &= ~l1s;
	line->l1_dirty &= line->l1 != 0;
}

static void drop_from_l2s(struct sim *sim, struct line *line, uint32_t number, unsigned l2s)
{
	each_bit (l2, line->l2 & l2s) {
		cache_remove(&sim->l2s[l2].cache, number);
		drop_from_l1s(sim, line, number, sim->l2s[l2].l1s);
	}
	line->l2 &= ~l2s;
	line->core_valid &= ~l2s;
}

static void drop_from_l3s(struct sim *sim, struct line *line, uint32_t number, unsigned domains)
{
	each_bit (domain, line->l3 & domains)
		cache_remove(&sim->domains[domain].l3, number);
	line->l3 &= ~domains;
}

/* The L2 that could write the line no longer can; its domain keeps what it wrote. */
static void demote(struct line *line)
{
	line->dirty |= line->modified;
	line->modified = line->exclusive = line->l1_dirty = false;
}

static void write_back_if_last(struct sim *sim, const struct core *core, struct line *line,
			       uint32_t number)
{
	if (line->dirty && !domain_holds(sim, line, line->forwarder)) {
		line->dirty = false;
		write_memory(sim, core, number, MEMORY_WRITE_BACK);
	}
}

static void fill_l3(struct sim *sim, const struct core *core, struct line *line, uint32_t number)
{
	struct domain *domain = &sim->domains[core->domain];
	uint32_t victim = cache_insert(&domain->l3, number);

	line->l3 |= BIT(core->domain);
	if (!victim)
		return;
	line = sim_line(sim, victim);
	line->l3 &= ~BIT(core->domain);
	if (sim->model->l3_policy == L3_INCLUSIVE) {
		drop_from_l2s(sim, line, victim, domain->l2s);
		demote(line);
	}
	write_back_if_last(sim, core, line, victim);
}

static void evict_from_l2(struct sim *sim, const struct core *core, uint32_t number)
{
	enum l3_policy policy = sim->model->l3_policy;
	struct line *line = sim_line(sim, number);

	drop_from_l1s(sim, line, number, sim->l2s[core->l2].l1s);
	line->l2 &= ~core->l2_bit;
	/* An inclusive L3 is not told of a clean eviction, and will snoop this core in vain. */
	if (line->modified)
		sim_note(sim, L2_WRITE_BACK, L3_MODIFIED, OWN_NODE);
	else
		sim_note(sim,
			 policy == L3_VICTIM && !(line->l3 & BIT(core->domain)) ? L2_CLEAN_VICTIM
										: L2_DROP,
			 NO_SOURCE, OWN_NODE);
	if (!line->modified && policy == L3_INCLUSIVE)
		return;
	line->core_valid &= ~core->l2_bit;
	demote(line);
	if (policy == L3_ABSENT)
		write_back_if_last(sim, core, line, number);
	else if (!(line->l3 & BIT(core->domain)))
		fill_l3(sim, core, line, number);
}

/* The answer for a line that the core's own domain holds. */
static enum source ask_domain(const struct sim *sim, const struct core *core,
			      const struct line *line, bool rfo)
{
	unsigned others = sim->domains[core->domain].l2s & ~core->l2_bit;
	bool in_l3 = line->l3 & BIT(core->domain);
	bool snoop = line->exclusive || rfo || !in_l3;

	if (snoop && (line->l2 & others))
		return line->modified ? PEER_DIRTY : PEER_CLEAN;
	if (snoop && (line->core_valid & others))
		return L3_SNOOP_MISS;
	if (sim->model->l3_policy == L3_ABSENT)
		return L2;
	if (line->dirty)
		return L3_MODIFIED;
	return (line->l2 & others) || held_elsewhere(sim, line, core->domain) ? L3_SHARED
									      : L3_EXCLUSIVE;
}

/* The answer for a request that leaves the domain. */
static enum source ask_home(const struct sim *sim, const struct core *core, const struct line *line)
{
	if (!held_elsewhere(sim, line, core->domain))
		return line->lent ? DRAM_SNOOP_MISS : sim_quiet_dram(sim->model);
	if (line->forwarder == core->domain || !domain_holds(sim, line, line->forwarder))
		return DRAM_SNOOP_HIT;
	return core->source_of_domain[line->forwarder] + (line->modified || line->dirty);
}

/* The directory's bits live in the DRAM line, so each change costs a write. */
static void update_directory(struct sim *sim, const struct core *core, struct line *line,
			     uint32_t number, bool lent)
{
	if (line->lent != lent)
		write_memory(sim, core, number, DIRECTORY_UPDATE);
	line->lent = lent;
}

static enum source miss(struct sim *sim, const struct core *core, struct line *line,
			uint32_t number, enum kind kind)
{
	bool rfo = BIT(kind) & RFOS;
	unsigned channel = sim_channel(sim, number);
	enum place place = core->place_of_channel[channel];
	enum source source = ask_home(sim, core, line);

	sim_note(sim, kind, source, place);
	if (BIT(source) & DRAM) {
		if (kind != STORE_ITOM)
			note_transfer(sim, channel, read_from(place));
	} else {
		demote(line);
		if (line->dirty && !rfo && !sim->model->owned_state) {
			line->dirty = false;
			write_memory(sim, core, number, MEMORY_WRITE_BACK);
		}
	}
	if (sim->model->directory)
		update_directory(sim, core, line, number,
				 place == OTHER_PACKAGE ||
					 (line->lent && !rfo && (line->l2 || line->l3)));
	line->forwarder = core->domain;
	if (sim->model->l3_policy == L3_INCLUSIVE && !(line->l3 & BIT(core->domain)))
		fill_l3(sim, core, line, number);
	return source;
}

static enum source hit(struct sim *sim, const struct core *core, struct line *line, uint32_t number,
		       enum kind kind)
{
	enum source source = ask_domain(sim, core, line, BIT(kind) & RFOS);

	sim_note(sim, kind, source, OWN_NODE);
	if (source == L3_SNOOP_MISS)
		line->core_valid &= ~sim->domains[core->domain].l2s;
	demote(line);
	if (line->l3 & BIT(core->domain))
		cache_touch(&sim->domains[core->domain].l3, number);
	return source;
}

/* Gives the core its copy: an exclusive one if it is the only one. */
static void grant(struct sim *sim, const struct core *core, struct line *line, uint32_t number)
{
	unsigned own_l3 = BIT(core->domain);

	if (!((line->l2 | line->core_valid) & ~core->l2_bit) && !(line->l3 & ~own_l3)) {
		line->exclusive = true;
		line->forwarder = core->domain;
		if (sim->model->l3_policy != L3_INCLUSIVE) {
			drop_from_l3s(sim, line, number, own_l3);
			line->modified = line->dirty;
			line->dirty = false;
		}
	}
	if (sim->model->l3_policy == L3_INCLUSIVE)
		line->core_valid |= core->l2_bit;
	if (line->l2 & core->l2_bit)
		return;
	line->l2 |= core->l2_bit;

	uint32_t victim = cache_insert(&sim->l2s[core->l2].cache, number);

	if (victim)
		evict_from_l2(sim, core, victim);
}

/*
 * Some of another core's modified lines turn out to have left it before they are asked for: to the
 * L3 that it shares with the reader, or else to memory. That write lies before the window.
 */
static void write_back_early(struct sim *sim, const struct core *core, struct line *line,
			     uint32_t number)
{
	if (!line->modified || (line->l2 & core->l2_bit) ||
	    number * UINT32_C(0x85ebca6b) >= EARLY_WRITE_BACK_SHARE)
		return;
	if (!domain_holds(sim, line, core->domain)) {
		sim_forget(sim, number);
		return;
	}
	drop_from_l2s(sim, line, number, line->l2);
	demote(line);
	if (!(line->l3 & BIT(core->domain)))
		fill_l3(sim, core, line, number);
}

static enum source fetch_l2(struct sim *sim, const struct core *core, struct line *line,
			    uint32_t number, enum kind kind)
{
	bool rfo = BIT(kind) & RFOS;
	enum source source;

	if ((line->l2 & core->l2_bit) && (!rfo || line->exclusive)) {
		cache_touch(&sim->l2s[core->l2].cache, number);
		sim_note(sim, kind, L2, OWN_NODE);
		return L2;
	}
	if (sim->habits & EARLY_WRITE_BACKS)
		write_back_early(sim, core, line, number);
	if (domain_holds(sim, line, core->domain) &&
	    !(rfo && held_elsewhere(sim, line, core->domain)))
		source = hit(sim, core, line, number, kind);
	else
		source = miss(sim, core, line, number, kind);
	if (rfo) {
		drop_from_l2s(sim, line, number, ~core->l2_bit);
		drop_from_l3s(sim, line, number, ~BIT(core->domain));
	}
	grant(sim, core, line, number);
	return source;
}

static void evict_from_l1(struct sim *sim, const struct core *core, struct line *line)
{
	line->l1 &= ~core->l1_bit;
	if (line->l1_dirty)
		sim_note(sim, L1_WRITE_BACK, NO_SOURCE, OWN_NODE);
	line->l1_dirty = false;
}

/* Flattened, because the calls cost as much as the work. */
__attribute__((flatten)) enum source sim_fetch_l2(struct sim *sim, struct core *core,
						  uint32_t number, enum kind kind)
{
	return fetch_l2(sim, core, sim_line(sim, number), number, kind);
}

__attribute__((flatten)) enum source sim_fetch_l1(struct sim *sim, struct core *core,
						  uint32_t number, enum kind kind)
{
	struct line *line = sim_line(sim, number);
	enum source source = L1;

	if ((line->l1 & core->l1_bit) && (kind != STORE || line->exclusive)) {
		if (kind == LOAD && number == core->arriving) {
			source = FILL_BUFFER;
			core->arriving = 0;
		}
		sim_note(sim, kind, source, OWN_NODE);
	} else {
		source = fetch_l2(sim, core, line, number, kind);
	}
	if (line->l1 & core->l1_bit) {
		cache_touch(&core->l1, number);
	} else {
		uint32_t victim = cache_insert(&core->l1, number);

		line->l1 |= core->l1_bit;
		if (victim)
			evict_from_l1(sim, core, sim_line(sim, victim));
	}
	if (BIT(kind) & CACHED_STORES) {
		line->modified = line->l1_dirty = true;
		drop_from_l1s(sim, line, number, ~core->l1_bit);
	}
	return source;
}

void sim_fetch_l3(struct sim *sim, const struct core *core, uint32_t number, enum kind kind)
{
	struct line *line = sim_line(sim, number);

	if (domain_holds(sim, line, core->domain))
		return;
	miss(sim, core, line, number, kind);
	if (!(line->l3 & BIT(core->domain)))
		fill_l3(sim, core, line, number);
}

__attribute__((flatten)) void sim_forget(struct sim *sim, uint32_t number)
{
	struct line *line = sim_line(sim, number);

	drop_from_l2s(sim, line, number, line->l2);
	drop_from_l3s(sim, line, number, line->l3);
	*line = (struct line){ 0 };
}

static void evict_everywhere(struct sim *sim, const struct core *core, uint32_t number)
{
	const struct line *line = sim_line(sim, number);

	if (line->modified || line->dirty)
		write_memory(sim, core, number, MEMORY_WRITE_BACK);
	sim_forget(sim, number);
}

void sim_flush(struct sim *sim, const struct core *core, uint32_t number)
{
	evict_everywhere(sim, core, number);
	sim_note(sim, FLUSH, NO_SOURCE, OWN_NODE);
}

void sim_store_around(struct sim *sim, const struct core *core, uint32_t number, bool whole_line)
{
	unsigned channel = sim_channel(sim, number);

	evict_everywhere(sim, core, number);
	note_transfer(sim, channel, whole_line ? TRANSFER_WRITE : TRANSFER_PARTIAL_WRITE);
	sim_note(sim, STORE_NT, sim_quiet_dram(sim->model), core->place_of_channel[channel]);
}
