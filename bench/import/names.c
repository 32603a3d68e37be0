#include "bench/import/names.h"

#include <stdio.h>

/* A line of more words than this, and with no number, is prose. */
#define SHORT_LINE 3

#define LONGEST_FAMILY 20

/* While modifiers are read, perf's H stands beside the rings. */
#define HOST_ASKED 32

/* The first words of keys, each between spaces. */
static const char uncore_families[] =
	" unc uncore imc edc cas mc_cas umc amd_df amd_l3 amd_umc power pwr dram_reads "
	"dram_writes dram_channel data_from data_to home_reads llc_misses_mem memory_read_data "
	"memory_write_data memory_data local_processor remote_processor ";

static const char core_families[] =
	" all any_data_cache any_miss arith br branch branches bus_cycles cache code context "
	"core_to_l2 cpu_clk cpu_clock cpu_clocks cpu_cycles cpu_migrations cs cycle cycles "
	"data_cache demand dtlb duration_time faults fill fp hardware_prefetch hwpref icache "
	"idq inst instr instructions itlb l1 l1d l2 l3 last_level_cache llc load loads "
	"local_dram longest_lat ls major_faults mcdram mem migrations minor_faults node ocr "
	"offcore page_faults page_walks papi prefetch read ref_cycles remote_cache remote_dram "
	"remote_hitm requests_to_l2 resource_stalls retired rfo software_prefetch "
	"stalled_cycles store_operations stores swpref system_time task_clock topdown unhalted "
	"uops user_time ";

/* Everyday words, which start an event's name only where a mark joins them to the next. */
static const char everyday_families[] =
	" all cache code context cycle demand fill load mem node power prefetch read branch ";

static const char *last_of(struct span span, char c)
{
	return span.length ? memrchr(span.at, c, span.length) : NULL;
}

/* perf's letters, as in ":upp" and "/k", and the words of libpfm4, VTune and LIKWID. */
static bool read_modifier(struct span text, unsigned *rings)
{
	static const char letters[] = "ukhGHpPSDIWeb";
	static const unsigned meanings[sizeof(letters)] = { RING_USER, RING_KERNEL, RING_HYPERVISOR,
							    RING_GUEST, HOST_ASKED };
	unsigned found = 0;

	if (span_like(text, "user|usr|u=1"))
		found = RING_USER;
	else if (span_like(text, "sup|os|k=1"))
		found = RING_KERNEL;
	if (found || span_like(text, "sa=*|period=*|u=0|k=0")) {
		*rings |= found;
		return true;
	}
	for (size_t i = 0; i < text.length; i++) {
		const char *letter = strchr(letters, text.at[i]);

		if (!letter)
			return false;
		found |= meanings[letter - letters];
	}
	*rings |= found;
	return true;
}

/* A name that asks for no ring has both, and one that asks for no guest has the host's. */
static unsigned rings_covered(unsigned asked)
{
	unsigned rings = asked & RING_BOTH ? asked & RING_BOTH : RING_BOTH;

	if ((asked & (RING_BOTH | RING_HYPERVISOR)) == RING_HYPERVISOR)
		return RING_HYPERVISOR;
	if (!(asked & RING_GUEST))
		return rings;
	return rings << GUEST_SHIFT | (asked & HOST_ASKED ? rings : 0);
}

/* "pmu/event/u", "event [pmu]" and libpfm4's "pmu::event". */
static void take_pmu(struct event_name *name)
{
	name->pmu = span_take_bracket(&name->bare);

	struct span text = name->bare;
	const char *first = memchr(text.at, '/', text.length), *last = last_of(text, '/');
	const char *colons = memmem(text.at, text.length, "::", 2);

	if (first && first < last &&
	    read_modifier(span_trim(span_between(last + 1, span_end(text)), ":"), &name->rings)) {
		name->pmu = span_between(text.at, first);
		name->bare = span_between(first + 1, last);
	} else if (colons) {
		name->pmu = span_between(text.at, colons);
		name->bare = span_between(colons + 2, span_end(text));
	}
}

void name_parse(struct span spelling, struct event_name *name)
{
	const char *colon;

	name->bare = spelling;
	name->rings = 0;
	take_pmu(name);
	while ((colon = last_of(name->bare, ':')) &&
	       read_modifier(span_between(colon + 1, span_end(name->bare)), &name->rings))
		name->bare = span_between(name->bare.at, colon);
	name->rings = rings_covered(name->rings);
	meaning_key(name->bare.at, name->bare.length, name->key, sizeof(name->key));
}

bool name_is_hybrid(const struct event_name *name)
{
	return span_starts(name->pmu, "cpu_");
}

static bool in_family(const char *key, const char *families)
{
	char head[LONGEST_FAMILY + 3] = " ";

	for (size_t length = 0; length <= LONGEST_FAMILY && (!length || key[length - 1]);
	     length++) {
		head[length + 1] = ' ';
		if ((!key[length] || key[length] == '_') && strstr(families, head))
			return length > 0;
		head[length + 1] = key[length];
	}
	return false;
}

enum name_kind name_kind(struct span spelling)
{
	struct event_name name;

	name_parse(spelling, &name);
	if (span_like(name.pmu, "*unc*|amd_*|power"))
		return NAME_UNCORE;
	if (span_starts(name.pmu, "cpu"))
		return NAME_CORE;
	if (span_ends(name.bare, " cache")) /* a size, from lscpu */
		return NAME_OTHER;
	if (in_family(name.key, everyday_families) && !span_has(name.bare, "miss") &&
	    (last_of(name.bare, ' ') || !strchr(name.key, '_')))
		return NAME_OTHER;
	if (in_family(name.key, uncore_families))
		return NAME_UNCORE;
	if (in_family(name.key, core_families))
		return NAME_CORE;

	struct span code = span_skip(span_of(name.key), 1);

	/* perf's "r412e", and Intel's "SOME_EVENT.SOME_MASK". */
	if ((*name.key == 'r' && code.length >= 3 && span_is_made_of(code, DIGITS "abcdefx") &&
	     strpbrk(code.at, DIGITS)) ||
	    (span_is_made_of(name.bare, CAPITALS DIGITS "._") && is_letter(*name.bare.at) &&
	     last_of(name.bare, '.') && last_of(name.bare, '_')))
		return NAME_CORE;
	return NAME_OTHER;
}

/* Cuts at blanks and at what separates fields, but keeps "cache-misses:u" in one piece. */
static struct span take_token(struct span *rest)
{
	*rest = span_trim(*rest, " \t,;|=\"");

	const char *first = rest->at, *at = first, *end = span_end(*rest);

	while (at < end && !strchr(" \t,;|=\"", *at))
		at++;
	*rest = span_between(at, end);
	return span_between(first, at);
}

/* A single word such as "cycles" is as likely to be a program's own. */
static bool is_distinctive(struct span token)
{
	bool joined = span_like(token, "IMC|LLC");

	if (joined || !is_letter(span_first(token)))
		return joined;
	for (size_t i = 1; i + 1 < token.length; i++)
		joined |= token.at[i] == '_' || token.at[i] == '.' || token.at[i] == '-';
	return joined && name_kind(token) != NAME_OTHER;
}

bool line_looks_like_count(struct span line)
{
	bool named = false, valued = false, numbered = false;
	size_t tokens = 0;

	if (span_first(line) == '#' || span_first(line) == '$')
		return false;
	for (struct span rest = line, token; (token = take_token(&rest)).length; tokens++) {
		/* The command that was run names events too. */
		if (span_like(token, "-e|-g|--event"))
			return false;
		named = named || is_distinctive(token);
		valued |= !is_letter(span_first(span_trim(token, ":-")));
		numbered |= span_like(token, "#*|*:#*|*(#*|*~#*|*`#*|<not") ||
			    span_like(span_trim(token, "*"), "#*");
	}
	return named && (tokens <= 2 || (valued && (numbered || tokens <= SHORT_LINE)));
}

void meaning_of(const struct event_name *name, bool uncore, unsigned cpus, struct catalog *catalog,
		struct meaning *meaning)
{
	bool has_terms = span_like(name->bare, "*,*|event=*|config=*");
	bool of_other_pmu = span_is(name->pmu, "cpu_atom") ||
			    (name->pmu.length && has_terms && !span_starts(name->pmu, "cpu"));
	bool by_number = span_is(name->pmu, "uncore_imc") && span_starts(name->bare, "event=");
	char text[NAME_LIMIT + sizeof("cpu//")];

	if (!uncore) {
		snprintf(text, sizeof(text), has_terms ? "cpu/%.*s/" : "%.*s",
			 (int)MIN(name->bare.length, NAME_LIMIT), name->bare.at);
		meaning_find(of_other_pmu ? NULL : catalog, text, name->key, cpus, meaning);
		return;
	}
	snprintf(text, sizeof(text), "%s%s", by_number ? "imc_" : "", name->key);
	meaning_find(NULL, NULL, strcmp(text, "llc_misses") == 0 ? "l3_misses" : text, CPUS_X86,
		     meaning);
	if (!role_has(role_named(meaning->role), UNCORE))
		*meaning = (struct meaning){ .standing = STANDING_EXACT };
}
