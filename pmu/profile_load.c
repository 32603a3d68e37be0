/* Finding a profile by name, file or CPU, and merging in what it extends. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "msr/base/text.h"
#include "pmu/datafile.h"
#include "pmu/profile_keys.h"

#define PROFILE_FILE_LIMIT MIB

static const struct built_in {
	const char *name, *text;
} built_ins[] = {
#define ENTRY(name, text) { name, text },
#include "profiles.inc"
#undef ENTRY
};

const char *profile_name(size_t index)
{
	return index < ARRAY_SIZE(built_ins) ? built_ins[index].name : NULL;
}

static const struct built_in *find_built_in(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(built_ins); i++)
		if (strcasecmp(built_ins[i].name, name) == 0)
			return &built_ins[i];
	return NULL;
}

static json_t *parse_built_in(const struct built_in *built_in, struct error *err)
{
	json_error_t syntax;
	json_t *document = json_loads(built_in->text, JSON_REJECT_DUPLICATES, &syntax);

	if (!document)
		error_set(err, ERROR_USAGE, "correct it and rebuild",
			  "pmu/profiles/%s.json, line %d: %s", built_in->name, syntax.line,
			  syntax.text);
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
	const struct built_in *parent = name ? find_built_in(name) : NULL;

	if (name && !parent)
		key_fail(&extends, "is \"%s\", which is not a built-in profile", name);
	if (faults.failed)
		return NULL;
	if (!parent)
		return json_incref(document);

	json_t *inherited = parse_built_in(parent, err);
	json_t *merged = inherited ? merge(inherited, parent->name, err) : NULL;

	json_decref(inherited);
	if (!merged)
		return NULL;
	/* Who a profile is, and which CPUs it is for, are never inherited. */
	json_object_del(merged, "name");
	json_object_del(merged, "description");
	json_object_del(merged, "cpus");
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
	char known[sizeof(err->remedy)] = "";

	for (size_t i = 0; i < ARRAY_SIZE(built_ins); i++)
		text_join(known, sizeof(known), ", ", built_ins[i].name);
	error_set(err, ERROR_USAGE, "", "unknown profile '%s'", name);
	return error_remedy(err, "name a file, a CPU such as X5650, or one of %s", known);
}

static int load_for_name(struct profile **profile, const struct cpu_name *cpu, struct error *err)
{
	if (!cpu->profile)
		return profile_for_cpu(profile, &cpu->id, err);
	if (profile_load(profile, cpu->profile, err) < 0 || !*profile)
		return -1;
	if (cpu->id.vendor != VENDOR_OTHER)
		(*profile)->cpu = cpu->id;
	if (cpu->libpfm)
		(*profile)->libpfm_core = cpu->libpfm;
	return 0;
}

int profile_load(struct profile **profile, const char *name_or_path, struct error *err)
{
	const struct built_in *built_in = find_built_in(name_or_path);
	struct cpu_name cpu = { 0 };

	*profile = NULL;
	if (!built_in && access(name_or_path, F_OK) != 0 && cpu_name_typed(&cpu, name_or_path))
		return load_for_name(profile, &cpu, err);
	if (!built_in && !strpbrk(name_or_path, "/.") && access(name_or_path, F_OK) != 0)
		return unknown_profile(name_or_path, err);

	json_t *document =
		built_in ? parse_built_in(built_in, err)
			 : datafile_load(name_or_path, PROFILE_FILE_LIMIT, "profile", err);
	int status = document ? profile_from_json(profile, document, name_or_path, err) : -1;

	json_decref(document);
	return status;
}

static bool names_cpu(const struct profile *profile, const struct cpu_id *id)
{
	for (size_t i = 0; i < profile->cpu_count; i++) {
		const struct cpu_range *range = &profile->cpus[i];

		if (id->family == range->family && id->model >= range->first_model &&
		    id->model <= range->last_model && range->steppings & BIT(id->stepping & 0xf))
			return true;
	}
	return false;
}

bool profile_matches(const struct profile *profile, const struct cpu_id *id)
{
	return id->vendor == profile->family->vendor &&
	       (profile->cpu_count == 0 || names_cpu(profile, id));
}

/* Reads no more than "cpus": merging and checking every profile would slow each start. */
static bool built_in_names_cpu(const struct built_in *built_in, const struct cpu_id *id)
{
	struct error unused; /* a broken built-in profile is reported when it is loaded */
	struct key_faults faults = { .label = built_in->name, .err = &unused };
	struct key top = { .faults = &faults, .value = parse_built_in(built_in, &unused) };
	struct profile sketch = { 0 };

	profile_read_cpus(&sketch, &top);
	json_decref(top.value);
	return names_cpu(&sketch, id);
}

static int load_for(struct profile **profile, const char *name, const struct cpu_id *id,
		    struct error *err)
{
	if (profile_load(profile, name, err) < 0)
		return -1;
	if (profile_matches(*profile, id)) {
		(*profile)->cpu = *id;
	} else {
		profile_free(*profile); /* another vendor uses the same numbers */
		*profile = NULL;
	}
	return 0;
}

int profile_for_cpu(struct profile **profile, const struct cpu_id *id, struct error *err)
{
	*profile = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(built_ins) && !*profile; i++)
		if (built_in_names_cpu(&built_ins[i], id) &&
		    load_for(profile, built_ins[i].name, id, err) < 0)
			return -1;
	if (!*profile && load_for(profile, "architectural", id, err) < 0)
		return -1;
	if (*profile)
		return 0;
	return error_set(err, ERROR_UNAVAILABLE,
			 "name a near one with --profile, or write one as docs/profiles.md shows",
			 "no profile covers this CPU (vendor %s, family 0x%x, model 0x%x)",
			 vendor_name(id->vendor), id->family, id->model);
}

int profile_for_cpu_name(struct profile **profile, const struct cpu_name *cpu, struct error *err)
{
	*profile = NULL;
	if (!cpu->profile && cpu->id.vendor == VENDOR_OTHER)
		return 0;
	return load_for_name(profile, cpu, err) < 0 && err->kind != ERROR_UNAVAILABLE ? -1 : 0;
}
