/* Finding a profile by name, file or CPU, and merging in what it extends. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "msr/base/text.h"
#include "pmu/datafile.h"
#include "pmu/profile_index.h"
#include "pmu/profile_keys.h"

#define PROFILE_FILE_LIMIT MIB

/* The index has read "known_as", which a record or a written profile has no use for. */
static json_t *parse_built_in(const char *name, struct error *err)
{
	json_error_t syntax;
	json_t *document = json_loads(built_in_text(name), JSON_REJECT_DUPLICATES, &syntax);

	if (!document)
		error_set(err, ERROR_USAGE, "correct it and rebuild",
			  "pmu/profiles/%s.json, line %d: %s", name, syntax.line, syntax.text);
	json_object_del(document, "known_as");
	return document;
}

/* An object is patched entry by entry, to a depth of two; null removes; the rest replaces. */
static void patch(json_t *base, json_t *changes, bool top)
{
	const char *name;
	json_t *value;

	json_object_foreach (changes, name, value) {
		json_t *inherited = json_object_get(base, name);

		if (json_is_null(value))
			json_object_del(base, name);
		else if (top && json_is_object(value) && json_is_object(inherited))
			patch(inherited, value, false);
		else
			json_object_set(base, name, value);
	}
}

/* A new reference to the document with what it extends merged in, or NULL. */
static json_t *merge(json_t *document, const char *label, struct error *err)
{
	struct key_faults faults = { .label = label, .err = err };
	struct key top = { .faults = &faults, .value = document };

	key_object(&top, NULL);

	struct key format = key_required(&top, "format");
	struct key extends = key_optional(&top, "extends");

	if (json_integer_value(format.value) != PROFILE_FORMAT)
		key_fail(&format, "must be %d, a whole number without quotes", PROFILE_FORMAT);

	const char *name = key_text(&extends);

	if (name && !built_in_text(name))
		key_fail(&extends, "is \"%s\", which is not a built-in profile", name);
	if (faults.failed)
		return NULL;
	if (!name)
		return json_incref(document);

	json_t *inherited = parse_built_in(name, err);
	json_t *merged = inherited ? merge(inherited, name, err) : NULL;

	json_decref(inherited);
	if (!merged)
		return NULL;
	/* Who a profile is, and which CPUs it is for, are never inherited. */
	json_object_del(merged, "name");
	json_object_del(merged, "description");
	json_object_del(merged, "cpus");
	json_object_del(merged, "lends_to");
	patch(merged, document, true);
	json_object_del(merged, "extends");
	return merged;
}

int profile_from_json(struct profile **profile, json_t *document, const char *label,
		      struct error *err)
{
	struct profile *fresh = calloc(1, sizeof(*fresh));

	*profile = NULL;
	if (!fresh)
		return error_no_memory(err);
	fresh->document = merge(document, label, err);
	if (!fresh->document || profile_read(fresh, label, err) < 0) {
		profile_free(fresh);
		return -1;
	}
	*profile = fresh;
	return 0;
}

static int unknown_profile(const char *name, struct error *err)
{
	return error_set(
		err, ERROR_USAGE,
		"name a file, a CPU such as X5650, or one from 'pmuaudit events --list-profiles'",
		"unknown profile '%s'", name);
}

static int load_for_name(struct profile **profile, const struct cpu_name *cpu, struct error *err)
{
	if (!cpu->profile)
		return profile_for_cpu(profile, &cpu->id, err);
	if (profile_load(profile, cpu->profile, err) < 0 || !*profile)
		return -1;
	if (cpu->id.vendor != VENDOR_OTHER)
		(*profile)->cpu = cpu->id;
	return 0;
}

int profile_load(struct profile **profile, const char *name_or_path, struct error *err)
{
	bool built_in = built_in_text(name_or_path);
	struct cpu_name cpu = { 0 };

	*profile = NULL;
	if (!built_in && access(name_or_path, F_OK) != 0 && cpu_name_typed(&cpu, name_or_path))
		return load_for_name(profile, &cpu, err);
	if (!built_in && !strpbrk(name_or_path, "/.") && access(name_or_path, F_OK) != 0)
		return unknown_profile(name_or_path, err);

	json_t *document =
		built_in ? parse_built_in(name_or_path, err)
			 : datafile_load(name_or_path, PROFILE_FILE_LIMIT, "profile", err);
	int status = document ? profile_from_json(profile, document, name_or_path, err) : -1;

	json_decref(document);
	return status;
}

bool profile_matches(const struct profile *profile, const struct cpu_id *id)
{
	const struct cpu_coverage *cpus = &profile->cpus;

	return id->vendor == profile->family->vendor &&
	       ((!cpus->count && !cpus->lends_from) || coverage_names(cpus, id));
}

/* Of the profiles that `next` yields, the vendor's that lends to the newest family. */
static const char *newest_of(const char *(*next)(const struct cpu_id *, size_t *),
			     const struct cpu_id *id)
{
	const char *name, *newest = NULL;
	unsigned family = 0;

	for (size_t index = 0; (name = next(id, &index));) {
		struct profile *profile;
		struct error unused; /* a broken built-in profile is reported when it is used */

		if (profile_load(&profile, name, &unused) == 0 && profile &&
		    profile->family->vendor == id->vendor && profile->cpus.lends_from >= family) {
			newest = name;
			family = profile->cpus.lends_from;
		}
		profile_free(profile);
	}
	return newest;
}

/* For the guest of a hybrid CPU, that is the host's own. */
const char *profile_nearest(const struct cpu_id *id)
{
	struct cpu_id host = *id;

	host.hypervisor = false;

	const char *own = newest_of(built_in_naming, &host);

	return own ? own : newest_of(built_in_lending_to, id);
}

static int load_for(struct profile **profile, const char *name, const struct cpu_id *id,
		    struct error *err)
{
	if (profile_load(profile, name, err) < 0)
		return -1;
	if (*profile && profile_matches(*profile, id)) {
		(*profile)->cpu = *id;
	} else {
		profile_free(*profile); /* another vendor uses the same numbers */
		*profile = NULL;
	}
	return 0;
}

int profile_for_cpu(struct profile **profile, const struct cpu_id *id, struct error *err)
{
	const char *name;

	*profile = NULL;
	for (size_t index = 0; !*profile && (name = built_in_naming(id, &index));)
		if (load_for(profile, name, id, err) < 0)
			return -1;
	if (!*profile && load_for(profile, "architectural", id, err) < 0)
		return -1;
	if (*profile)
		return 0;
	error_set(err, ERROR_UNAVAILABLE, "write one as docs/profiles.md shows",
		  "no profile covers this CPU (vendor %s, family 0x%x, model 0x%x)",
		  vendor_name(id->vendor), id->family, id->model);
	name = profile_nearest(id);
	return name ? error_remedy(err, "borrow the nearest with --profile %s", name) : -1;
}

int profile_for_cpu_name(struct profile **profile, const struct cpu_name *cpu, struct error *err)
{
	*profile = NULL;
	if (!cpu->profile && cpu->id.vendor == VENDOR_OTHER)
		return 0;
	return load_for_name(profile, cpu, err) < 0 && err->kind != ERROR_UNAVAILABLE ? -1 : 0;
}
