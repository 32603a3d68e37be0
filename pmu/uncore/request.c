#include "pmu/uncore/request.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "msr/base/text.h"

#define USUAL_COUNTERS 4

static bool row_is_named(const struct uncore_row *row, const char *name)
{
	if (row->role && strcasecmp(row->role, name) == 0)
		return true;

	/* libpfm4 writes a colon, and LIKWID an underscore, for Intel's dot. */
	const char *own = row->name;

	while (*own && (tolower((unsigned char)*own) == tolower((unsigned char)*name) ||
			(*own == '.' && (*name == ':' || *name == '_')))) {
		own++;
		name++;
	}
	return !*own && !*name;
}

bool uncore_claims(const char *name)
{
	const struct uncore_family *family;
	const struct uncore_row *row;

	if (strchr(name, '/'))
		return strncasecmp(name, "cpu", 3) != 0;
	for (size_t i = 0; (family = uncore_family_at(i)); i++)
		for (size_t j = 0; (row = uncore_row_at(family, j)); j++)
			if (row_is_named(row, name))
				return true;
	return strncasecmp(name, "UNC_", 4) == 0;
}

unsigned request_parts(const struct request *request)
{
	unsigned parts = 1;

	while (parts < MOST_PARTS && request->row.configs[parts])
		parts++;
	return parts;
}

static int no_such_pmu(const char *name, const char *pmu, struct error *err)
{
	return error_set(err, ERROR_UNAVAILABLE,
			 "load intel_uncore or amd_uncore; a virtual machine has no uncore",
			 "cannot count %s: the kernel lists no %s PMU", name, pmu);
}

/* Units of one kind share their formats and aliases, so the first speaks for all. */
static int encode(struct request *request, const struct uncore_site *site, const char *terms,
		  struct error *err)
{
	struct pmu_encoding encoding;
	struct pmu_place place;
	struct pmu_list pmus;

	if (pmus_find(&pmus, site->perf, request->pmu) == 0)
		return no_such_pmu(request->row.name, request->pmu, err);
	if (pmu_locate(&place, site->perf, pmus.names[0], err) < 0 ||
	    pmu_encode(&encoding, site->perf, pmus.names[0], terms, err) < 0)
		return -1;
	request->needs_kernel = true;
	request->row.configs[0] = encoding.config[0];
	request->row.config1 = encoding.config[1];
	request->config2 = encoding.config[2];
	request->row.bytes = encoding.bytes;
	return 0;
}

/* An event gets a role only if it is the whole of it: every unit, and every part of each. */
static void recognise(struct request *request, const struct uncore_family *family)
{
	const struct uncore_row *row;

	request->kind = (struct unit_kind){ .counters = USUAL_COUNTERS };
	for (size_t i = 0; family && i < KIND_COUNT; i++)
		if (family->kinds[i].pmu && strcmp(family->kinds[i].pmu, request->stem) == 0)
			request->kind = family->kinds[i];
	for (size_t i = 0; family && (row = uncore_row_at(family, i)); i++) {
		if (strcmp(family->kinds[row->kind].pmu, request->stem) != 0 || row->alias ||
		    row->configs[0] != request->row.configs[0] ||
		    row->config1 != request->row.config1)
			continue;
		request->row.bytes = row->bytes;
		request->row.approximate = row->approximate;
		if (!row->part && strcmp(request->pmu, request->stem) == 0)
			request->row.role = row->role;
	}
}

static void strip_number(char *name)
{
	char *number = strrchr(name, '_');

	if (number && pmu_name_matches(number, ""))
		*number = '\0';
}

/* PMU/TERMS/, where the PMU may go without its "uncore_", as it may for perf. */
static int resolve_kernel_spelling(struct request *request, const struct uncore_site *site,
				   const char *name, struct error *err)
{
	char copy[EVENT_NAME_SIZE], prefixed[PMU_NAME_SIZE] = "", *rest = copy;

	snprintf(copy, sizeof(copy), "%s", name);
	for (char *at = copy; *at; at++)
		*at = tolower((unsigned char)*at);

	const char *pmu = strsep(&rest, "/"), *terms = strsep(&rest, "/");

	if (!rest || *rest || !*pmu || !*terms || strlen(name) >= sizeof(copy))
		return error_set(err, ERROR_USAGE,
				 "write PMU/EVENT/ or PMU/TERM=VALUE,.../ in under 128 characters, "
				 "with no :u or :k, since the uncore sees no privilege level",
				 "bad uncore event '%.150s'", name);
	text_append(prefixed, sizeof(prefixed), "uncore_%s", pmu);
	text_append(request->pmu, sizeof(request->pmu), "%s",
		    pmus_find(NULL, site->perf, prefixed) ? prefixed : pmu);
	memcpy(request->stem, request->pmu, PMU_NAME_SIZE);
	strip_number(request->stem);
	request->row.name = name;
	if (encode(request, site, terms, err) < 0)
		return -1;
	recognise(request, uncore_family_find(site->family));
	return 0;
}

static int resolve_row(struct request *request, const struct uncore_site *site,
		       const struct unit_kind *kind, const struct uncore_row *row,
		       struct error *err)
{
	*request = (struct request){ .row = *row, .kind = *kind };
	snprintf(request->stem, sizeof(request->stem), "%s", kind->pmu);
	memcpy(request->pmu, request->stem, PMU_NAME_SIZE);
	if (row->alias)
		return encode(request, site, row->alias, err);
	if ((site->session && kind->layout) || pmus_find(NULL, site->perf, kind->pmu))
		return 0;
	no_such_pmu(row->name, kind->pmu, err);
	return kind->layout ? error_remedy(err, "use --backend msr, or %s", err->remedy) : -1;
}

static int not_in_family(const struct uncore_family *family, const char *name, struct error *err)
{
	const struct uncore_row *row;
	char names[sizeof(err->remedy)] = "";

	if (!family)
		return error_set(err, ERROR_UNAVAILABLE,
				 "use the kernel's spelling, such as uncore_imc/data_reads/",
				 "cannot count %s: no uncore is known for this CPU", name);
	for (size_t i = 0; (row = uncore_row_at(family, i)); i++)
		if (row->role && !strstr(names, row->role))
			text_join(names, sizeof(names), ", ", row->role);
	error_set(err, ERROR_USAGE, "", "the %s uncore has no event '%.150s'", family->name, name);
	return error_remedy(err, "choose from %s, or write PMU/event=CODE,umask=MASK/", names);
}

int request_resolve(struct request *request, const struct uncore_site *site, const char *name,
		    struct error *err)
{
	const struct uncore_family *family = uncore_family_find(site->family);
	const struct uncore_row *row;
	struct error ignored;
	bool named = false;

	*request = (struct request){ .needs_kernel = false };
	if (strchr(name, '/'))
		return resolve_kernel_spelling(request, site, name, err);
	for (size_t i = 0; (row = uncore_row_at(family, i)); i++) {
		if (!row_is_named(row, name))
			continue;
		/* If a stand-in fails too, the user still wants to hear about the real thing. */
		if (resolve_row(request, site, &family->kinds[row->kind], row,
				named ? &ignored : err) == 0)
			return 0;
		named = true;
	}
	return named ? -1 : not_in_family(family, name, err);
}

int uncore_identify(const struct uncore_site *site, const char *name, struct pmu_event *event,
		    struct error *err)
{
	struct request request;

	if (request_resolve(&request, site, name, err) < 0)
		return -1;
	*event = (struct pmu_event){ .rings = RINGS_BOTH };
	text_append(event->name, sizeof(event->name), "%s", request.row.name);
	event->role = role_named(request.row.role);
	return 0;
}

/* Whether the units of `one` have room for it beside all the others. */
static bool has_room(const struct request *one, const struct request *all, size_t count)
{
	unsigned taken = 0;

	for (const struct request *other = all; other < all + count; other++) {
		if (!pmu_name_matches(one->pmu, other->pmu))
			continue;
		/* A unit has one filter for all its counters. */
		if (one->row.config1 && other->row.config1 &&
		    one->row.config1 != other->row.config1)
			return false;
		taken += request_parts(other);
	}
	return taken <= one->kind.counters;
}

bool uncore_fits(const struct uncore_site *site, const char *const *names, size_t count)
{
	struct request requests[UNCORE_MOST_EVENTS];
	struct error ignored;
	size_t known = 0;

	if (count > UNCORE_MOST_EVENTS)
		return false;
	for (size_t i = 0; i < count; i++)
		known += request_resolve(&requests[known], site, names[i], &ignored) == 0;
	for (size_t i = 0; i < known; i++)
		if (!has_room(&requests[i], requests, known))
			return false;
	return true;
}

bool uncore_has_unseen_memory(const struct uncore_site *site)
{
	const struct uncore_family *family = uncore_family_find(site->family);

	return (family && family->may_hide_a_cache) ||
	       pmus_find(NULL, site->perf, "uncore_hbm") > 0;
}

bool request_is_per_l3(const struct request *request)
{
	return strcmp(request->stem, "amd_l3") == 0;
}
