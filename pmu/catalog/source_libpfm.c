/* libpfm4's tables, for any CPU and not only this one. Only its encodings are trusted. */
#include <ctype.h>
#include <inttypes.h>
#include <perfmon/pfmlib.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "msr/base/memory.h"
#include "msr/base/text.h"
#include "pmu/catalog/sources.h"
#include "pmu/pattern.h"
#include "pmu/registers.h"

#define MOST_CODES	  8
#define MSR_PEBS_LD_LAT	  0x3f6
#define MSR_PEBS_FRONTEND 0x3f7
#define FRONTEND_RETIRED  0xc6

/* It is configured through the environment, which a counted program must inherit unchanged. */
static void initialize(void)
{
	static const char *const names[] = { "LIBPFM_ENCODE_INACTIVE", "LIBPFM_FORCE_PMU",
					     "LIBPFM_DISABLED_PMUS" };
	char *saved[ARRAY_SIZE(names)];

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *value = getenv(names[i]);

		saved[i] = value ? must_have(strdup(value)) : NULL;
		unsetenv(names[i]);
	}
	setenv(names[0], "1", 1);
	pfm_initialize(); /* if it fails, so does every later call: there are no tables */
	unsetenv(names[0]);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (saved[i])
			setenv(names[i], saved[i], 1);
		free(saved[i]);
	}
}

/* Moves *index past the next PMU that has a table. False at the end. */
static bool next_pmu(int *index, pfm_pmu_info_t *pmu)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, initialize);
	while (*index < PFM_PMU_MAX) {
		*pmu = (pfm_pmu_info_t){ .size = sizeof(*pmu) };
		if (pfm_get_pmu_info((*index)++, pmu) == PFM_SUCCESS && pmu->nevents > 0)
			return true;
	}
	return false;
}

/* A profile that names no table may still be for this very CPU, which libpfm4 can detect. */
static bool may_detect(const struct profile *profile)
{
	struct cpuid native = cpuid_native();
	struct cpu_id host;

	cpu_identify(&host, &native);
	return !host.hybrid && host.vendor == profile->cpu.vendor &&
	       host.family == profile->cpu.family && host.model == profile->cpu.model;
}

/* For NULL, the one that it detects. */
static const char *find_core_pmu(const char *wanted)
{
	pfm_pmu_info_t pmu;

	for (int index = 0; next_pmu(&index, &pmu);)
		if (pmu.type == PFM_PMU_TYPE_CORE &&
		    (wanted ? strcmp(pmu.name, wanted) == 0
			    : pmu.is_present && pmu.pmu != PFM_PMU_INTEL_X86_ARCH))
			return pmu.name;
	return NULL;
}

bool libpfm_is_borrowed(const struct profile *profile)
{
	return profile->libpfm_stand_in &&
	       !(profile->libpfm_core && find_core_pmu(profile->libpfm_core)) &&
	       find_core_pmu(profile->libpfm_stand_in);
}

const char *libpfm_core_pmu(const struct profile *profile)
{
	if (libpfm_is_borrowed(profile))
		return find_core_pmu(profile->libpfm_stand_in);
	return profile->libpfm_core || may_detect(profile) ? find_core_pmu(profile->libpfm_core)
							   : NULL;
}

/* Returns how many codes there are: 0 if libpfm4 rejects the name. */
static int encode(const char *pmu, const char *name, int rings, uint64_t codes[MOST_CODES])
{
	pfm_pmu_encode_arg_t arg = { .codes = codes, .count = MOST_CODES, .size = sizeof(arg) };
	char full[2 * EVENT_NAME_SIZE];

	memset(codes, 0, MOST_CODES * sizeof(*codes));
	snprintf(full, sizeof(full), "%s::%s", pmu, name);
	/* It would stop at a comma, and encode what came before. */
	if (strchr(name, ','))
		return 0;

	int result = pfm_get_os_event_encoding(full, rings, PFM_OS_NONE, &arg);

	if (result == PFM_ERR_NOMEM)
		must_have(NULL);
	return result == PFM_SUCCESS ? arg.count : 0;
}

static bool encode_core(struct catalog_entry *entry, const char *pmu,
			const struct pmu_family *family)
{
	struct pmu_event *event = &entry->event;
	uint64_t codes[MOST_CODES];
	int count = encode(pmu, event->name, PFM_PLM3, codes);

	if (count == 0)
		return false;
	if (event_from_select(event, family, codes[0]))
		entry->obstacle =
			"needs the upper half of the event select, which pmuaudit leaves 0";
	if (codes[0] & EVTSEL_OS)
		event->rings = codes[0] & EVTSEL_USR ? RINGS_BOTH : RINGS_KERNEL;
	/* Event 0 is Linux's stand-in for a fixed counter. */
	entry->fixed = family->vendor == VENDOR_INTEL && event->code == 0;

	char key[KEY_SIZE];

	if (event_selects_offcore(event, family) ||
	    strncmp(name_key(event->name, key), OFFCORE_KEY, strlen(OFFCORE_KEY)) == 0) {
		event->kind = EVENT_OFFCORE;
		event->offcore = codes[1];
	} else if (count > 1) {
		/* It returns the value, but not the register's address. */
		entry->msr = event->code == FRONTEND_RETIRED ? MSR_PEBS_FRONTEND : MSR_PEBS_LD_LAT;
		entry->msr_value = codes[1];
	}
	return true;
}

/* "skx_unc_cha0" is the first CHA; "nhm_unc" is the whole uncore. */
static void set_unit(struct catalog_entry *entry, const char *pmu)
{
	const char *after = strstr(pmu, "_unc");
	char unit[sizeof(entry->uncore.pmu)] = "";

	if (after && after[strlen("_unc")])
		text_append(unit, sizeof(unit), "%s", after + strlen("_unc_"));
	if (*unit && unit[strlen(unit) - 1] == '0')
		unit[strlen(unit) - 1] = '\0';
	entry_set_unit(entry, unit);
	if (!after)
		strcpy(entry->uncore.pmu, "amd_l3"); /* the only other kind that a profile names */
}

static bool encode_uncore(struct catalog_entry *entry, const char *pmu)
{
	const uint64_t extended_event = BIT(21);
	uint64_t codes[MOST_CODES];

	if (encode(pmu, entry->event.name, PFM_PLM0 | PFM_PLM3, codes) == 0)
		return false;
	set_unit(entry, pmu);
	entry->event.code =
		msr_extract(EVTSEL_EVENT, codes[0]) | msr_extract(extended_event, codes[0]) << 8;
	entry->uncore.umask = msr_extract(EVTSEL_UMASK, codes[0]);
	if (codes[1] || codes[2])
		entry->uncore.filter = "the unit's filter register";
	else
		snprintf(entry->uncore.perf, SPELLING_SIZE, "%s/config=0x%" PRIx64 "/",
			 entry->uncore.pmu,
			 codes[0] & ~(EVTSEL_USR | EVTSEL_OS | EVTSEL_INT | EVTSEL_EN));
	return true;
}

struct table {
	struct entry_list *list;
	const struct pmu_family *family;
	const char *pmu;
	enum event_scope scope;
};

/* `umask` may be NULL. An event that needs further attributes is left out. */
static void add(const struct table *table, const pfm_event_info_t *event,
		const pfm_event_attr_info_t *umask)
{
	char words[4096];
	struct catalog_entry entry = { .source = FROM_LIBPFM, .description = words };

	snprintf(entry.event.name, sizeof(entry.event.name), "%s%s%s", event->name,
		 umask ? ":" : "", umask ? umask->name : "");
	snprintf(words, sizeof(words), "%s%s%s", event->desc, umask ? ": " : "",
		 umask ? umask->desc : "");
	if (table->scope == SCOPE_CORE ? encode_core(&entry, table->pmu, table->family)
				       : encode_uncore(&entry, table->pmu))
		entry_list_add(table->list, &entry);
}

/* Moves *index past the event's next unit mask. False at the end. */
static bool next_umask(const pfm_event_info_t *event, int *index, pfm_event_attr_info_t *umask)
{
	while (*index < event->nattrs) {
		*umask = (pfm_event_attr_info_t){ .size = sizeof(*umask) };
		if (pfm_get_event_attr_info(event->idx, (*index)++, PFM_OS_NONE, umask) ==
			    PFM_SUCCESS &&
		    umask->type == PFM_ATTR_UMASK)
			return true;
	}
	return false;
}

/*
 * Its attributes are not events: given one alone, libpfm4 fills in the other groups with defaults,
 * such as every request. So the event is listed once, with the attributes to choose from.
 */
static void add_offcore(const struct table *table, const pfm_event_info_t *event)
{
	struct catalog_entry entry = { .source = FROM_LIBPFM };
	char words[4096] = "Add a request and a response, each after a colon; libpfm4 fills in "
			   "any group that is left out. Its attributes:";
	pfm_event_attr_info_t umask;

	text_append(entry.event.name, sizeof(entry.event.name), "%s", event->name);
	entry.event.kind = EVENT_OFFCORE;
	entry.event.code = event->code & 0xff;
	entry.event.umask = event->code >> 8 & 0xff;
	for (int index = 0; next_umask(event, &index, &umask);)
		text_append(words, sizeof(words), " %s", umask.name);
	entry.description = words;
	entry_list_add(table->list, &entry);
}

static void add_event(const struct table *table, const pfm_event_info_t *event)
{
	pfm_event_attr_info_t umask;
	char ocr[EVENT_NAME_SIZE];
	int index = 0;

	snprintf(ocr, sizeof(ocr), "%s::OCR", table->pmu);
	if (!next_umask(event, &index, &umask)) {
		add(table, event, NULL);
	} else if (strncmp(event->name, "OFFCORE_RESPONSE_", strlen("OFFCORE_RESPONSE_")) != 0) {
		for (index = 0; next_umask(event, &index, &umask);)
			add(table, event, &umask);
	} else if (pfm_find_event(ocr) < 0) {
		/* From Ice Lake on it only repeats OCR, whose attributes are whole events. */
		add_offcore(table, event);
	}
}

/* Every unit of a kind has the same table, so the first speaks for all. */
static bool is_first_unit(const char *pmu, const char *prefix)
{
	if (!prefix || strncmp(pmu, prefix, strlen(prefix)) != 0)
		return false;

	const char *number = pmu + strlen(pmu);

	while (number > pmu + strlen(prefix) && isdigit((unsigned char)number[-1]))
		number--;
	return !*number || strcmp(number, "0") == 0;
}

void libpfm_fill(struct entry_list *list, const struct profile *profile, enum event_scope scope)
{
	const char *name = scope == SCOPE_CORE ? libpfm_core_pmu(profile) : profile->libpfm_uncore;
	pfm_pmu_info_t pmu;

	for (int index = 0; name && next_pmu(&index, &pmu);) {
		const struct table table = { list, profile->family, pmu.name, scope };

		if (scope == SCOPE_CORE ? strcmp(pmu.name, name) != 0
					: !is_first_unit(pmu.name, name))
			continue;
		snprintf(list->origin, sizeof(list->origin), "%s", name);
		for (int i = pmu.first_event; i != -1; i = pfm_get_event_next(i)) {
			pfm_event_info_t event = { .size = sizeof(event) };

			if (pfm_get_event_info(i, PFM_OS_NONE, &event) == PFM_SUCCESS)
				add_event(&table, &event);
		}
	}
}

bool libpfm_parse(struct catalog_entry *entry, const struct profile *profile, const char *name)
{
	const char *pmu = libpfm_core_pmu(profile);

	*entry = (struct catalog_entry){ .source = FROM_LIBPFM };
	text_append(entry->event.name, sizeof(entry->event.name), "%s", name);
	return pmu && encode_core(entry, pmu, profile->family);
}

/* The SDM's and LIKWID's words for libpfm4's qualifiers, as they end a key. */
static const char *const qualifiers[][2] = {
	{ "MESI", "mesi" },
	{ "M_STATE", "m_state|modified" },
	{ "E_STATE", "e_state|exclusive" },
	{ "S_STATE", "s_state|shared" },
	{ "I_STATE", "i_state|invalid" },
	{ "EXCL_PREFETCH", "demand|excl_prefetch|no_prefetch" },
	{ "PREFETCH", "prefetch?(_only)" },
	{ "ANY", "any|all" },
	{ "SELF", "self|this_core" },
	{ "BOTH_CORES", "@(both|all)_cores" },
	{ "THIS_AGENT", "this_agent" },
	{ "ALL_AGENTS", "all_agents" },
};

/* Appends the qualifiers that `words` consists of. */
static bool add_qualifiers(char name[EVENT_NAME_SIZE], const char *words)
{
	for (size_t length = strlen(words); length; length--) {
		char head[EVENT_NAME_SIZE];

		snprintf(head, sizeof(head), "%.*s", (int)length, words);
		for (size_t i = 0; strchr("_", words[length]) && i < ARRAY_SIZE(qualifiers); i++) {
			if (pattern_matches(qualifiers[i][1], head)) {
				text_join(name, EVENT_NAME_SIZE, ":", qualifiers[i][0]);
				return !words[length] || add_qualifiers(name, words + length + 1);
			}
		}
	}
	return false;
}

bool libpfm_parse_qualified(struct catalog_entry *entry, const struct profile *profile,
			    const char *key)
{
	if (!profile->libpfm_core || strcmp(profile->libpfm_core, "core") != 0)
		return false;
	for (const char *cut = strchr(key, '_'); cut; cut = strchr(cut + 1, '_')) {
		char event[EVENT_NAME_SIZE], name[KEY_SIZE];

		snprintf(event, sizeof(event), "%.*s", (int)(cut - key), key);
		if (add_qualifiers(name_fold(event, name), cut + 1) &&
		    libpfm_parse(entry, profile, name))
			return true;
	}
	return false;
}

const char *libpfm_describe(const struct profile *profile, const char *name, char *text,
			    size_t size)
{
	char full[2 * EVENT_NAME_SIZE], *filled = NULL, part[EVENT_NAME_SIZE];
	uint64_t codes[MOST_CODES];
	pfm_pmu_encode_arg_t arg = {
		.codes = codes, .count = MOST_CODES, .fstr = &filled, .size = sizeof(arg)
	};
	pfm_event_info_t event = { .size = sizeof(event) };
	pfm_event_attr_info_t umask;

	*text = '\0';
	snprintf(full, sizeof(full), "%s::%s", libpfm_core_pmu(profile), name);
	if (pfm_get_os_event_encoding(full, PFM_PLM3, PFM_OS_NONE, &arg) == PFM_SUCCESS &&
	    pfm_get_event_info(arg.idx, PFM_OS_NONE, &event) == PFM_SUCCESS) {
		text_append(text, size, "%s", event.desc);
		for (int index = 0; next_umask(&event, &index, &umask);) {
			snprintf(part, sizeof(part), ":%s:", umask.name);
			if (strstr(filled, part))
				text_append(text, size, "; %s: %s", umask.name, umask.desc);
		}
	}
	free(filled);
	return text;
}
