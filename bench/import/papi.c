/*
 * The JSON of PAPI's high-level interface: threads, their regions, and each region's counts.
 * PAPI 6 lists a region once, under its name. PAPI 7 numbers every pass through it.
 */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/import/reader.h"
#include "msr/base/memory.h"

/* jansson takes about ten times as much memory. */
#define DOCUMENT_LIMIT (16 * MIB)

struct papi {
	FILE *memory; /* from the first "{" on */
	char *text;
	size_t size, first_line;
};

static enum line_kind read_line(void *state, struct parts *parts, const char *line)
{
	struct papi *papi = state;

	if (!papi->memory && *line == '{') {
		papi->memory = must_have(open_memstream(&papi->text, &papi->size));
		papi->first_line = parts->line;
	}
	if (!papi->memory || !strchr("{}[]\"", *line))
		return LINE_FOREIGN;
	if (ftell(papi->memory) < (long)DOCUMENT_LIMIT)
		fputs(line, papi->memory);
	return LINE_READ;
}

/* PAPI quotes its numbers. With reads inside the region, an object holds them and the whole. */
static bool read_value(const json_t *value, struct number *number)
{
	if (json_is_object(value))
		value = json_object_get(value,
					json_object_get(value, "total") ? "total" : "region_value");
	*number = (struct number){ .value = json_number_value(value) };
	return json_is_string(value)
		       ? number_read(span_of(json_string_value(value)), number)
		       : json_is_number(value) && number->value < 1e30 && number->value > -1e30;
}

static void add_region(struct parts *parts, const char *name, const char *thread, json_t *region)
{
	struct reading reading = {
		.place = span_of(thread), .whole = true, .adds = true, .vouched = true
	};
	const json_t *value;
	const char *key;

	parts_select(parts, "", *name ? name : "unnamed");
	parts->rows->scope = SCOPE_TASK;
	json_object_foreach (region, key, value) {
		reading.event = span_of(parts->text = key);
		if (span_like(reading.event, "name|region_count"))
			continue;
		if (!read_value(value, &reading.number))
			parts_unread(parts);
		else if (strcmp(key, "parent_region_id") == 0)
			parts->current->nested |= reading.number.value >= 0;
		else if (strcmp(key, "real_time_nsec") == 0)
			parts_elapsed(parts, reading.number.value / 1e9);
		else
			parts_add(parts, &reading);
	}
}

static void add_thread(struct parts *parts, const char *id, const json_t *thread)
{
	json_t *regions = json_object_get(thread, "regions"), *region, *item;
	char place[LABEL_SIZE], label[LABEL_SIZE];
	const char *key;
	size_t i;

	snprintf(place, sizeof(place), "thread %s", id);
	json_array_foreach (regions, i, item)
		json_object_foreach (item, key, region)
			add_region(parts, key, place, region);
	json_object_foreach (regions, key, region) {
		const char *name = json_string_value(json_object_get(region, "name"));
		bool looped = name && json_object_size(regions) > PART_LIMIT;

		snprintf(label, sizeof(label), "%.64s #%.16s", name ? name : "", key);
		/* The passes of a long loop add up under its name, and have no one length. */
		if (looped)
			json_object_del(region, "real_time_nsec");
		add_region(parts, looped ? name : label, place, region);
	}
}

static void add_document(struct parts *parts, const json_t *document)
{
	json_t *threads = json_object_get(document, "threads"), *thread;
	const char *cpu = json_string_value(json_object_get(document, "cpu_info")), *key;
	char text[24];
	size_t i;

	if (!json_object_get(document, "papi_version") &&
	    !json_object_get(document, "cpu in mhz") && !parts->trusts_names)
		return;
	parts->signed_by_tool = true;
	parts_next_run(parts);
	if (cpu)
		cpu_name_offer(parts->cpu, cpu);
	json_object_foreach (threads, key, thread)
		add_thread(parts, key, thread);
	json_array_foreach (threads, i, thread) {
		snprintf(text, sizeof(text), "%zu", i);
		add_thread(parts, text, thread);
	}
}

/* Each rank writes a file, and those may come one after another. */
static void read_documents(void *state, struct parts *parts)
{
	struct papi *papi = state;
	json_error_t error;

	if (!papi->memory)
		return;
	fclose(papi->memory);
	parts->line = papi->first_line;
	for (size_t used = 0; used < papi->size; used += error.position) {
		json_t *document = json_loadb(papi->text + used, papi->size - used,
					      JSON_DISABLE_EOF_CHECK, &error);

		if (!document) {
			parts->text = error.text;
			parts_unread(parts);
			break;
		}
		add_document(parts, document);
		json_decref(document);
	}
	free(papi->text);
	*papi = (struct papi){ 0 };
}

const struct reader reader_papi = { "papi", sizeof(struct papi), read_line, read_documents };
