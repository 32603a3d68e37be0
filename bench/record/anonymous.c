#include "bench/record/anonymous.h"

#include <ctype.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "msr/base/memory.h"

#define LONGEST_LABEL sizeof("record-18446744073709551615")

/* Each is a JSON object: what to write in place of each key. */
struct secrets {
	json_t *files, *hosts;
	size_t longest;
	bool imported;
};

static const char *field_text(const json_t *object, const char *key)
{
	return or_empty(json_string_value(json_object_get(object, key)));
}

static bool is_listed(const char *key, const char *const *list)
{
	while (*list && strcmp(*list, key) != 0)
		list++;
	return *list;
}

static void add_file(struct secrets *secrets, const char *name, const char *kind)
{
	if (!name || !*name || json_object_get(secrets->files, name))
		return;
	json_object_set_new(secrets->files, name,
			    json_sprintf("%s-%zu", kind, json_object_size(secrets->files) + 1));
	secrets->longest = MAX(secrets->longest, strlen(name));
}

/* With its domain, and without. */
static void add_host(struct secrets *secrets, const char *name)
{
	char brief[256];

	snprintf(brief, sizeof(brief), "%.*s", (int)strcspn(name, "."), name);
	json_object_set_new(secrets->hosts, name, json_string("HOST"));
	json_object_set_new(secrets->hosts, brief, json_string("HOST"));
	secrets->longest = MAX(secrets->longest, strlen(name));
}

/* A compared record's facts may name its host, as a kernel's version does. */
static void take_hosts(struct secrets *secrets, json_t *record)
{
	json_t *comparison = json_object_get(record, "comparison"), *group, *host, *item;
	json_t *owners[] = { json_object_get(record, "machine"),
			     json_object_get(comparison, "before"),
			     json_object_get(comparison, "after") };
	size_t i, j;

	for (i = 0; i < ARRAY_SIZE(owners); i++) {
		add_host(secrets, field_text(owners[i], "host"));
		json_object_del(owners[i], "host");
	}
	json_array_foreach (json_object_get(record, "groups"), i, group) {
		json_array_foreach (json_object_get(group, "hosts"), j, host)
			if (json_is_string(host))
				add_host(secrets, json_string_value(host));
		json_object_del(group, "hosts");
		json_array_foreach (json_object_get(group, "grid"), j, item)
			json_object_del(item, "hosts");
	}
	json_array_foreach (json_object_get(record, "findings"), i, item) {
		add_host(secrets, field_text(item, "host"));
		json_object_del(item, "host");
	}
}

static void find_secrets(struct secrets *secrets, const json_t *record)
{
	const json_t *comparison = json_object_get(record, "comparison"), *item, *file;
	struct utsname names;
	size_t i, j;

	if (uname(&names) == 0)
		add_host(secrets, names.nodename);
	add_file(secrets, field_text(json_object_get(comparison, "before"), "file"), "record");
	if (text_is(field_text(record, "command"), "compare"))
		add_file(secrets, field_text(json_object_get(comparison, "after"), "file"),
			 "record");
	json_array_foreach (json_object_get(record, "fleet"), i, item)
		add_file(secrets, field_text(item, "node"), "record");
	json_array_foreach (json_object_get(record, "groups"), i, item)
		json_array_foreach (json_object_get(item, "files"), j, file)
			add_file(secrets, json_string_value(file), "record");
	json_array_foreach (json_object_get(record, "findings"), i, item)
		add_file(secrets, field_text(item, "file"), "record");
	json_array_foreach (json_object_get(record, "experiments"), i, item)
		if (secrets->imported)
			add_file(secrets,
				 field_text(item, json_object_get(item, "file") ? "file" : "name"),
				 "input");
}

/* The longest of the `words` that starts here and ends a word, or NULL. */
static const char *match(const json_t *words, const char *at, size_t *length)
{
	char word[PATH_MAX];

	*length = strnlen(at, MIN(*length, sizeof(word) - 1));
	for (memcpy(word, at, *length); *length; --*length) {
		word[*length] = '\0';
		if (!isalnum((unsigned char)at[*length]) && json_object_get(words, word))
			return field_text(words, word);
	}
	return NULL;
}

static void replace(const struct secrets *secrets, const json_t *words, json_t *string)
{
	const char *text = json_string_value(string);
	char *result = must_have(calloc(strlen(text) + 1, LONGEST_LABEL)), *end = result;

	for (const char *at = text; *at;) {
		size_t length = secrets->longest;
		bool starts = at == text || !isalnum((unsigned char)at[-1]);
		const char *instead = starts ? match(words, at, &length) : NULL;

		if (instead)
			end = stpcpy(end, instead);
		else
			*end++ = *at;
		at += instead ? length : 1;
	}
	json_string_set(string, result);
	free(result);
}

/*
 * Only these keys hold text from outside. The rest is the record's own vocabulary, which a host
 * called "pass" or "zen3" must not garble.
 */
static void scrub(const struct secrets *secrets, const char *key, json_t *value)
{
	static const char *const naming_files[] = {
		"file", "files", "node", "typical", "text", "notes", "next", "command", NULL,
	};
	static const char *const naming_entries[] = { "name", "experiment", "before", "after",
						      NULL };
	static const char *const free_text[] = {
		"profile", "profile_name", "bios", "event", "before", "after", "placement", NULL,
	};
	bool files = is_listed(key, naming_files) ||
		     (secrets->imported && is_listed(key, naming_entries));
	const char *name;
	json_t *member;
	size_t i;

	json_array_foreach (value, i, member)
		scrub(secrets, key, member);
	/* A kernel built at home is often named after its host. An experiment's is a loop. */
	member = json_object_get(value, "kernel");
	if (strcmp(key, "machine") == 0 && json_is_string(member))
		replace(secrets, secrets->hosts, member);
	json_object_foreach (value, name, member)
		if (strcmp(name, "profile") != 0 ||
		    !json_equal(member, json_object_get(value, "cpu_profile")))
			scrub(secrets, name, member);
	if (json_is_string(value) && files)
		replace(secrets, secrets->files, value);
	if (json_is_string(value) && (files || is_listed(key, free_text)))
		replace(secrets, secrets->hosts, value);
}

static void drop_private_notes(json_t *notes)
{
	static const char *const openings[] = { "The observed profile is in ",
						"The program ran as " };

	for (size_t i = json_array_size(notes); i--;) {
		const char *note = json_string_value(json_array_get(notes, i));
		bool personal = false;

		for (size_t j = 0; note && j < ARRAY_SIZE(openings); j++)
			personal |= strncmp(note, openings[j], strlen(openings[j])) == 0;
		if (personal)
			json_array_remove(notes, i);
	}
}

/* "--in=/home/ann/data" becomes "--in=data", in each word of a shell's script too. */
static void drop_directories(json_t *string)
{
	char *text = json_is_string(string) ? must_have(strdup(json_string_value(string))) : NULL;
	char *end = text, *word = text;

	for (const char *at = text; at && *at; at++) {
		if (*at == '/')
			end = word;
		else
			*end++ = *at;
		if (end > word && strchr(" \t\n='\"<>|;&", end[-1]))
			word = end;
	}
	json_string_setn(string, text ? text : "", (size_t)(end - text));
	free(text);
}

/* One of the user's own may be named after its host too. */
static void scrub_profile(const struct secrets *secrets, json_t *record)
{
	const json_t *machine = json_object_get(record, "machine");
	const json_t *profile = json_object_get(record, "profile");

	if (!json_equal(json_object_get(machine, "profile"),
			json_object_get(machine, "cpu_profile")))
		scrub(secrets, "profile", json_object_get(profile, "name"));
	scrub(secrets, "text", json_object_get(profile, "description"));
	scrub(secrets, "text", json_object_get(profile, "references"));
}

static void anonymise(json_t *record)
{
	static const char *const fixed[] = { "command", "tool", NULL };
	struct secrets secrets = { json_object(), json_object(),
				   .imported = text_is(field_text(record, "origin"), "imported") };
	json_t *item, *word;
	const char *key;
	size_t i, j;

	find_secrets(&secrets, record);
	take_hosts(&secrets, record);
	drop_private_notes(json_object_get(record, "notes"));
	json_array_foreach (json_object_get(record, "experiments"), i, item)
		json_array_foreach (json_object_get(item, "command"), j, word)
			drop_directories(word);
	/* Slurm's and its administrators' words may name anyone. */
	json_array_foreach (json_object_get(record, "fleet"), i, item)
		json_object_del(item, "reason");
	/* A parser's complaint quotes the file. */
	json_array_foreach (json_object_get(record, "findings"), i, item)
		if (text_is(field_text(item, "cause"), CAUSE_UNREADABLE))
			json_object_set_new(
				item, "text",
				json_sprintf("%s could not be read.", field_text(item, "file")));
	scrub_profile(&secrets, record);
	json_object_foreach (record, key, item)
		if (!is_listed(key, fixed))
			scrub(&secrets, key, item);
	json_decref(secrets.files);
	json_decref(secrets.hosts);
}

/* On the document, so that the keys of a newer version are cleaned too. */
struct record *record_anonymous(struct record *record, struct error *err)
{
	char *text = NULL;
	size_t size;
	FILE *out = must_have(open_memstream(&text, &size));

	record_write(record, out);
	must_have(ferror(out) | fclose(out) ? NULL : text);
	json_decref(record->loaded);
	record->loaded = NULL;

	json_t *document = must_have(json_loadb(text, size, 0, NULL));

	free(text);
	anonymise(document);
	return record_from_json(document, err);
}
