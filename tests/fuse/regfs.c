/*
 * A register file with the layout of /dev/cpu: N/msr and N/msr_safe, and a stand-in for
 * /proc/sys/kernel/nmi_watchdog. Tests read the files `registers` and `writes`, and steer it by
 * writing lines to `control`:
 *
 *   reset                 all registers 0, and every command below undone
 *   set REG VALUE         on every CPU
 *   poke CPU REG VALUE
 *   drop REG MASK         writes leave those bits alone, without an error
 *   allow REG MASK        an entry of msr-safe's allowlist; the first makes msr_safe appear
 *   refuse ERRNO          opening msr fails, and so does switching the watchdog
 *   count                 each start adds 1 to the counters; otherwise they never move
 *   signal N NUMBER       sent to whoever makes the Nth register write from now on
 *   signal-on CPU N NUMBER  the same, for the Nth write to that CPU
 */
#define FUSE_USE_VERSION 31
#include <errno.h>
#include <fuse3/fuse.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "msr/base/text.h"
#include "pmu/registers.h"

#define ANY_CPU UINT64_MAX

struct table {
	struct row {
		uint64_t cpu, reg, value;
	} rows[16384];
	size_t count;
};

static struct {
	struct table values, dropped, allowed;
	uint64_t writes, signal_in, signal_cpu, signal, refusal;
	bool counts, watchdog;
} state;

static struct row *find(struct table *table, uint64_t cpu, uint64_t reg)
{
	for (struct row *row = table->rows; row < table->rows + table->count; row++)
		if (row->cpu == cpu && row->reg == reg)
			return row;
	return NULL;
}

static uint64_t get(struct table *table, uint64_t cpu, uint64_t reg)
{
	const struct row *row = find(table, cpu, reg);

	if (!row)
		row = find(table, ANY_CPU, reg);
	return row ? row->value : 0;
}

static void put(struct table *table, uint64_t cpu, uint64_t reg, uint64_t value)
{
	struct row *row = find(table, cpu, reg);

	if (!row && table->count == ARRAY_SIZE(table->rows))
		abort();
	*(row ? row : &table->rows[table->count++]) = (struct row){ cpu, reg, value };
}

static int obey(char *line)
{
	const char *verb = strsep(&line, " ");
	uint64_t words[3] = { 0 };

	for (size_t i = 0; line && i < ARRAY_SIZE(words); i++)
		if (!text_to_u64(strsep(&line, " "), &words[i]))
			return -EINVAL;
	if (strcmp(verb, "reset") == 0) {
		memset(&state, 0, sizeof(state));
	} else if (strcmp(verb, "set") == 0) {
		put(&state.values, ANY_CPU, words[0], words[1]);
	} else if (strcmp(verb, "poke") == 0) {
		put(&state.values, words[0], words[1], words[2]);
	} else if (strcmp(verb, "drop") == 0) {
		put(&state.dropped, ANY_CPU, words[0], words[1]);
	} else if (strcmp(verb, "allow") == 0) {
		put(&state.allowed, ANY_CPU, words[0], words[1]);
	} else if (strcmp(verb, "refuse") == 0) {
		state.refusal = words[0];
	} else if (strcmp(verb, "count") == 0) {
		state.counts = true;
	} else if (strcmp(verb, "signal") == 0) {
		state.signal_cpu = ANY_CPU;
		state.signal_in = words[0];
		state.signal = words[1];
	} else if (strcmp(verb, "signal-on") == 0) {
		state.signal_cpu = words[0];
		state.signal_in = words[1];
		state.signal = words[2];
	} else {
		return -EINVAL;
	}
	return 0;
}

static bool is_pmc(uint64_t reg)
{
	return reg - IA32_PMC0 < 8;
}

static uint64_t unalias(uint64_t reg)
{
	return is_pmc(reg - 0x400) ? reg - 0x400 : reg;
}

static bool is_safe(const char *path)
{
	return strstr(path, "/msr_safe") != NULL;
}

static uint64_t cpu_of(const char *path)
{
	return strtoul(path + 1, NULL, 10);
}

/* Counters with an interrupt are another owner's: they stand still, so that tests can compare. */
static void count(uint64_t cpu, uint64_t enabled)
{
	struct table *values = &state.values;

	for (unsigned i = 0; i < 8; i++)
		if (enabled & BIT(i) && (get(values, cpu, IA32_PERFEVTSEL0 + i) &
					 (EVTSEL_EN | EVTSEL_INT)) == EVTSEL_EN)
			put(values, cpu, IA32_PMC0 + i, get(values, cpu, IA32_PMC0 + i) + 1);
	if (enabled & GLOBAL_FIXED(0) &&
	    (get(values, cpu, IA32_FIXED_CTR_CTRL) & 0xf) == FIXED_CTRL_USR(0))
		put(values, cpu, IA32_FIXED_CTR0, get(values, cpu, IA32_FIXED_CTR0) + 1);
}

static int write_register(const char *path, uint64_t reg, uint64_t value)
{
	uint64_t mask = is_safe(path) ? get(&state.allowed, ANY_CPU, reg) : UINT64_MAX;
	uint64_t old = get(&state.values, cpu_of(path), unalias(reg));

	if (!mask)
		return -EACCES;
	mask &= ~get(&state.dropped, ANY_CPU, reg);
	value = (old & ~mask) | (value & mask);
	if (is_pmc(reg))
		value = (uint64_t)(int32_t)value & MSR_BITS(47, 0);
	put(&state.values, cpu_of(path), unalias(reg), value);
	if (reg == IA32_PERF_GLOBAL_CTRL && state.counts)
		count(cpu_of(path), value);
	state.writes++;
	if (state.signal_in && (state.signal_cpu == ANY_CPU || state.signal_cpu == cpu_of(path)) &&
	    --state.signal_in == 0)
		kill(fuse_get_context()->pid, state.signal);
	return sizeof(value);
}

static int regfs_write(const char *path, const char *data, size_t size, off_t offset,
		       struct fuse_file_info *file)
{
	uint64_t value;
	char line[128];

	(void)file;
	if (strcmp(path, "/control") == 0) {
		snprintf(line, sizeof(line), "%.*s", (int)size - 1, data);
		return obey(line) < 0 ? -EINVAL : (int)size;
	}
	if (strcmp(path, "/watchdog") == 0) {
		state.watchdog = *data == '1';
		return size;
	}
	if (size != sizeof(value))
		return -EINVAL;
	memcpy(&value, data, size);
	return write_register(path, offset, value);
}

/* `registers` lists those that differ from what `set` gave every CPU. */
static int read_report(const char *path, char *data, size_t size, off_t offset)
{
	const struct table *values = &state.values;

	*data = '\0';
	if (offset > 0)
		return 0;
	if (strcmp(path, "/writes") == 0)
		return snprintf(data, size, "%" PRIu64 "\n", state.writes);
	if (strcmp(path, "/watchdog") == 0)
		return snprintf(data, size, "%d\n", state.watchdog);
	for (const struct row *row = values->rows; row < values->rows + values->count; row++)
		if (row->value != get(&state.values, ANY_CPU, row->reg))
			text_append(data, size, "%" PRIu64 " 0x%" PRIx64 " 0x%" PRIx64 "\n",
				    row->cpu, row->reg, row->value);
	return strlen(data);
}

static int regfs_read(const char *path, char *data, size_t size, off_t offset,
		      struct fuse_file_info *file)
{
	uint64_t value = get(&state.values, cpu_of(path), unalias(offset));

	(void)file;
	if (!strstr(path, "/msr"))
		return read_report(path, data, size, offset);
	if (size != sizeof(value))
		return -EINVAL;
	if (is_safe(path) && !find(&state.allowed, ANY_CPU, offset))
		return -EACCES;
	if (offset == IA32_FIXED_CTR_CTRL && state.watchdog)
		value |= FIXED_CTRL_RINGS(1) | FIXED_CTRL_PMI(1);
	memcpy(data, &value, size);
	return size;
}

static int regfs_getattr(const char *path, struct stat *status, struct fuse_file_info *file)
{
	bool directory = path[1 + strspn(path + 1, "0123456789")] == '\0';

	(void)file;
	*status = (struct stat){ .st_mode = directory ? S_IFDIR | 0755 : S_IFREG | 0666,
				 .st_nlink = 1 };
	return 0;
}

static int regfs_access(const char *path, int mode)
{
	if (is_safe(path))
		return state.allowed.count ? 0 : -ENOENT;
	if (strstr(path, "/msr") || (strcmp(path, "/watchdog") == 0 && mode & W_OK))
		return -(int)state.refusal;
	return 0;
}

static int regfs_open(const char *path, struct fuse_file_info *file)
{
	file->direct_io = true;
	return regfs_access(path, (file->flags & O_ACCMODE) == O_RDONLY ? R_OK : W_OK);
}

int main(int argc, char **argv)
{
	static const struct fuse_operations operations = {
		.getattr = regfs_getattr,
		.access = regfs_access,
		.open = regfs_open,
		.read = regfs_read,
		.write = regfs_write,
	};

	return fuse_main(argc, argv, &operations, NULL);
}
