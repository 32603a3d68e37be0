/* The PMUs as /sys/bus/event_source/devices shows them. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "msr/base/text.h"
#include "msr/sim/driver.h"

#define FIRST_UNCORE_TYPE 12
#define NAME_SIZE	  40
#define MAX_PMUS	  40

static const struct sysfs_file intel_formats[] = {
	{ "event", "config:0-7" },
	{ "umask", "config:8-15" },
	{ "edge", "config:18" },
	{ "inv", "config:23" },
	{ "cmask", "config:24-31" },
	{ "offcore_rsp", "config1:0-63" },
	{ 0 },
};

static const struct sysfs_file intel_events[] = {
	{ "cpu-cycles", "event=0x3c" },
	{ "instructions", "event=0xc0" },
	{ "cache-references", "event=0x2e,umask=0x4f" },
	{ "cache-misses", "event=0x2e,umask=0x41" },
	{ 0 },
};

static const struct sysfs_file amd_formats[] = {
	{ "event", "config:0-7,32-35" }, { "umask", "config:8-15" },  { "edge", "config:18" },
	{ "inv", "config:23" },		 { "cmask", "config:24-31" }, { 0 },
};

static const struct sysfs_file amd_events[] = {
	{ "cpu-cycles", "event=0x76" },
	{ "instructions", "event=0xc0" },
	{ "cache-references", "event=0x60,umask=0xff" },
	{ "cache-misses", "event=0x64,umask=0x09" },
	{ 0 },
};

static unsigned pmu_number(const struct box *box)
{
	return box->index + (box->type->pmu_a_package ? box->package * box->type->count : 0);
}

static bool same_pmu(const struct box *a, const struct box *b)
{
	return a->type == b->type && pmu_number(a) == pmu_number(b);
}

/* Most PMUs span the packages. The first box of each stands for it, and gives it its type. */
static bool heads_pmu(const struct box *box)
{
	return box->first_cpu == 0 || box->type->pmu_a_package;
}

static void name_pmu(const struct box *box, char *name)
{
	snprintf(name, NAME_SIZE, "%s", box->type->name);
	if (box->type->count)
		text_append(name, NAME_SIZE, "_%u", pmu_number(box));
}

struct box *sim_perf_box(struct sim *sim, uint32_t type, unsigned cpu)
{
	uint32_t index = type - FIRST_UNCORE_TYPE;

	if (index >= sim->box_count || !heads_pmu(&sim->boxes[index]))
		return NULL;
	for (size_t i = 0; i < sim->box_count; i++)
		if (same_pmu(&sim->boxes[i], &sim->boxes[index]) &&
		    sim_box_serves(&sim->boxes[i], cpu))
			return &sim->boxes[i];
	return NULL;
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(a, b);
}

void sim_perf_each_pmu(void *self, void (*visit)(void *context, const char *name), void *context)
{
	const struct sim *sim = self;
	char names[MAX_PMUS][NAME_SIZE] = { "cpu" };
	size_t count = 1;

	if (sim->model->e_cores) {
		snprintf(names[0], NAME_SIZE, "cpu_core");
		snprintf(names[count++], NAME_SIZE, "cpu_atom");
	}
	for (size_t i = 0; i < sim->box_count && count < MAX_PMUS; i++)
		if (heads_pmu(&sim->boxes[i]))
			name_pmu(&sim->boxes[i], names[count++]);
	qsort(names, count, NAME_SIZE, compare_names);
	for (size_t i = 0; i < count; i++)
		visit(context, names[i]);
}

static const char *find_file(const struct sysfs_file *files, const char *directory,
			     const char *path)
{
	size_t length = strlen(directory);

	for (; strncmp(path, directory, length) == 0 && files->path; files++)
		if (strcmp(files->path, path + length) == 0)
			return files->text;
	return NULL;
}

static int describe_common(unsigned type, const struct sysfs_file *formats,
			   const struct sysfs_file *events, const char *file, char *text,
			   size_t size)
{
	const char *content = find_file(formats, "format/", file);

	if (!content)
		content = find_file(events, "events/", file);
	if (content)
		text_append(text, size, "%s", content);
	else if (strcmp(file, "type") == 0)
		text_append(text, size, "%u", type);
	else
		return -ENOENT;
	return 0;
}

static int describe_box(const struct sim *sim, const struct box *box, const char *file, char *text,
			size_t size)
{
	if (strcmp(file, "cpumask") != 0)
		return describe_common(FIRST_UNCORE_TYPE + (box - sim->boxes), box->type->formats,
				       box->type->events, file, text, size);
	for (size_t i = 0; i < sim->box_count; i++)
		if (same_pmu(&sim->boxes[i], box))
			text_append(text, size, "%s%u", *text ? "," : "", sim->boxes[i].first_cpu);
	return 0;
}

int sim_perf_describe(void *self, const char *pmu, const char *file, char *text, size_t size)
{
	const struct sim *sim = self;
	bool amd = sim->model->pmu->amd;
	char name[NAME_SIZE];

	*text = '\0';
	if (sim->model->e_cores && strcmp(pmu, "cpu_atom") == 0)
		return describe_common(ATOM_PMU_TYPE, intel_formats, intel_events, file, text,
				       size);
	if (strcmp(pmu, sim->model->e_cores ? "cpu_core" : "cpu") == 0)
		return describe_common(PERF_TYPE_RAW, amd ? amd_formats : intel_formats,
				       amd ? amd_events : intel_events, file, text, size);
	for (size_t i = 0; i < sim->box_count; i++) {
		name_pmu(&sim->boxes[i], name);
		if (strcmp(name, pmu) == 0)
			return describe_box(sim, &sim->boxes[i], file, text, size);
	}
	return -ENOENT;
}
