#include "msr/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "msr/base/text.h"
#include "msr/msr.h"

#define JOURNAL	    "journal"
#define DRAFT	    "journal.new"
#define LINE	    128
#define MAX_ENTRIES 0xfffff

/* Each run of # is a number in hexadecimal. A line is padded with spaces up to its checksum. */
#define BOOT_ID	 "########-####-####-####-############"
#define WORD	 "0x################"
#define HEADER	 "pmuaudit journal 1 boot " BOOT_ID " registers 0x##### msr-safe # watchdog-paused #"
#define ENTRY	 "cpu 0x#### msr 0x######## found " WORD " wrote " WORD " " WORD " wide # restored #"
#define CHECKSUM "########\n"
#define BODY	 (LINE - (sizeof(CHECKSUM) - 1))

_Static_assert(sizeof(HEADER) <= BODY && sizeof(ENTRY) <= BODY, "a line is too long");

static const char digits[16] = "0123456789abcdef";

/* Not printf(): a signal handler writes lines too. */
static void fill(char *text, const char *form, const uint64_t *fields)
{
	for (; *form; form++) {
		size_t left = strspn(form, "#");

		*text++ = left ? digits[*fields >> 4 * (left - 1) & 0xf] : *form;
		fields += left == 1;
	}
}

/* `fields` starts as zeros. */
static bool scan(const char *text, const char *form, uint64_t *fields)
{
	for (; *form; form++, text++) {
		const char *digit = memchr(digits, *text, sizeof(digits));

		if (*form == '#' ? !digit : *text != *form)
			return false;
		if (*form == '#') {
			*fields = *fields << 4 | (digit - digits);
			fields += form[1] != '#';
		}
	}
	return true;
}

/* FNV-1a. An entry's covers its place and the boot id too, so it proves which boot wrote it. */
static uint64_t checksum(const struct journal *journal, size_t number, const char *line)
{
	uint32_t hash = 0x811c9dc5 ^ number;

	for (size_t i = 0; number && i < sizeof(journal->boot); i++)
		hash = (hash ^ ((const uint8_t *)journal->boot)[i]) * 0x01000193;
	for (size_t i = 0; i < BODY; i++)
		hash = (hash ^ (uint8_t)line[i]) * 0x01000193;
	return hash;
}

static int write_line(const struct journal *journal, size_t number, const char *form,
		      const uint64_t *fields)
{
	char line[LINE];

	if (journal->fd < 0)
		return 0;
	memset(line, ' ', sizeof(line));
	fill(line, form, fields);
	fill(line + BODY, CHECKSUM, (uint64_t[]){ checksum(journal, number, line) });
	errno = ENOSPC; /* what a short write means */
	return pwrite(journal->fd, line, LINE, number * LINE) == LINE ? 0 : -1;
}

static bool read_line(const struct journal *journal, size_t number, const char *form,
		      uint64_t *fields)
{
	char line[LINE];
	uint64_t sum = 0;

	return pread(journal->fd, line, LINE, number * LINE) == LINE &&
	       scan(line + BODY, CHECKSUM, &sum) && sum == checksum(journal, number, line) &&
	       scan(line, form, fields);
}

static int write_header(const struct journal *journal)
{
	const uint64_t *boot = journal->boot;

	return write_line(journal, 0, HEADER,
			  (uint64_t[]){ boot[0], boot[1], boot[2], boot[3], boot[4], journal->count,
					journal->masked, journal->watchdog_paused });
}

static int write_entry(const struct journal *journal, const struct journal_entry *entry)
{
	return write_line(journal, 1 + (entry - journal->entries), ENTRY,
			  (uint64_t[]){ entry->cpu, entry->reg, entry->found, entry->wrote[0],
					entry->wrote[1], entry->full_width, entry->restored });
}

static int cannot_write(const struct journal *journal, struct error *err)
{
	return error_set(
		err, ERROR_UNAVAILABLE, "make room there: no register is changed without a journal",
		"cannot write the journal in %s: %s", journal->host->directory, strerror(errno));
}

static void close_file(struct journal *journal)
{
	if (journal->fd >= 0)
		close(journal->fd);
	journal->fd = -1;
}

static void forget(struct journal *journal)
{
	close_file(journal);
	journal->count = 0;
	journal->watchdog_paused = false;
}

/* It gets its name only once it has a header, so an empty journal is always a damaged one. */
static int create_file(struct journal *journal, struct error *err)
{
	if (!journal->host || journal->fd >= 0)
		return 0;
	unlinkat(journal->directory, DRAFT, 0);
	journal->fd = openat(journal->directory, DRAFT, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
			     S_IRUSR | S_IWUSR);
	if (journal->fd >= 0 && write_header(journal) == 0 &&
	    renameat(journal->directory, DRAFT, journal->directory, JOURNAL) == 0)
		return 0;
	cannot_write(journal, err);
	close_file(journal);
	return -1;
}

int journal_open(struct journal *journal, const struct host *host, struct error *err)
{
	char boot_id[64];

	*journal = (struct journal){ .host = host, .directory = -1, .fd = -1 };
	if (!host)
		return 0;
	if (text_read_file(host->boot_id, boot_id, sizeof(boot_id)) < 0 ||
	    !scan(boot_id, BOOT_ID, journal->boot))
		return error_set(err, ERROR_UNAVAILABLE, "mount /proc",
				 "cannot read the boot id from %s", host->boot_id);
	journal->directory = host_open_directory(host, err);
	return journal->directory < 0 ? -1 : 0;
}

void journal_close(struct journal *journal)
{
	close_file(journal);
	if (journal->directory >= 0)
		close(journal->directory);
	free(journal->entries);
}

static struct journal_entry *append(struct journal *journal, const struct journal_entry *entry,
				    struct error *err)
{
	if (journal->count == journal->capacity) {
		size_t capacity = MAX(64, 2 * journal->capacity);
		void *entries = reallocarray(journal->entries, capacity, sizeof(*entry));

		if (!entries) {
			error_no_memory(err);
			return NULL;
		}
		journal->entries = entries;
		journal->capacity = capacity;
	}
	journal->entries[journal->count] = *entry;
	return &journal->entries[journal->count++];
}

/* A replayed write passes the allowlist like any other. */
static bool read_entry(const struct journal *journal, size_t number, unsigned cpus,
		       struct journal_entry *entry)
{
	uint64_t fields[7] = { 0 };

	if (!read_line(journal, number, ENTRY, fields))
		return false;
	*entry = (struct journal_entry){
		.cpu = fields[0],
		.reg = fields[1],
		.row = allowlist_find(cpus, fields[1]),
		.found = fields[2],
		.wrote = { fields[3], fields[4] },
		.full_width = fields[5],
		.restored = fields[6],
	};
	return entry->cpu < MSR_MAX_CPUS && entry->row && entry->row->kind != REG_ACTION &&
	       (entry->row->alias || !entry->full_width);
}

static int read_file(struct journal *journal, size_t size, unsigned cpus, struct error *err)
{
	uint64_t header[8] = { 0 };
	bool intact = read_line(journal, 0, HEADER, header);

	if (intact && memcmp(header, journal->boot, sizeof(journal->boot)) != 0)
		return JOURNAL_OTHER_BOOT;
	journal->masked = header[6];
	journal->watchdog_paused = header[7];
	for (size_t number = 1; number < MIN(size / LINE, MAX_ENTRIES); number++) {
		struct journal_entry entry;

		if (!read_entry(journal, number, cpus, &entry))
			intact = false;
		else if (!append(journal, &entry, err))
			return -1;
	}
	/* An entry is written before the header counts it, so there may be one more. */
	if (intact && size % LINE == 0 && journal->count >= header[5])
		return JOURNAL_INTACT;
	close_file(journal); /* it stays as it is, as evidence */
	return JOURNAL_DAMAGED;
}

int journal_load(struct journal *journal, unsigned cpus, struct error *err)
{
	struct stat status = { 0 };

	if (fstatat(journal->directory, JOURNAL, &status, AT_SYMLINK_NOFOLLOW) < 0 &&
	    errno == ENOENT)
		return JOURNAL_ABSENT;
	if (!S_ISREG(status.st_mode) || status.st_uid != geteuid() || status.st_nlink != 1)
		return JOURNAL_DAMAGED;
	journal->fd = openat(journal->directory, JOURNAL, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
	if (journal->fd < 0)
		return error_set(err, ERROR_COUNTERS_TAKEN, "make it readable and writable",
				 "cannot open %s/" JOURNAL ": %s", journal->host->directory,
				 strerror(errno));
	return read_file(journal, status.st_size, cpus, err);
}

struct journal_entry *journal_find(const struct journal *journal, unsigned cpu, uint32_t reg)
{
	for (size_t i = 0; i < journal->count; i++)
		if (journal->entries[i].reg == reg && journal->entries[i].cpu == cpu)
			return &journal->entries[i];
	return NULL;
}

bool journal_explains(const struct journal *journal, const struct journal_entry *entry,
		      uint64_t now)
{
	uint64_t mine = allowed_own_bits(entry->row);
	uint64_t stopped = now & allowed_shared_bits(entry->row, entry->found);
	uint64_t values[] = { entry->found, entry->wrote[0], entry->wrote[1],
			      allowed_is_switch(entry->row) ? stopped : entry->found };

	/* Under msr-safe, a bit that is still as it was found may be one that it held back. */
	if (journal->masked)
		mine &= now ^ entry->found;
	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		if (!((now ^ values[i]) & mine))
			return true;
	return false;
}

struct journal_entry *journal_add(struct journal *journal, const struct journal_entry *entry,
				  struct error *err)
{
	if (create_file(journal, err) < 0)
		return NULL;

	struct journal_entry *copy = append(journal, entry, err);

	if (!copy || (write_entry(journal, copy) == 0 && write_header(journal) == 0))
		return copy;
	journal->count--;
	cannot_write(journal, err);
	return NULL;
}

int journal_expect(struct journal *journal, struct journal_entry *entry, uint64_t value,
		   struct error *err)
{
	unsigned other = !entry->newest;
	uint64_t replaced = entry->wrote[other];

	if (value == entry->wrote[entry->newest])
		return 0;
	entry->wrote[other] = value;
	if (value != replaced && write_entry(journal, entry) < 0) {
		entry->wrote[other] = replaced;
		return cannot_write(journal, err);
	}
	entry->newest = other;
	return 0;
}

int journal_watchdog_pausing(struct journal *journal, struct error *err)
{
	if (create_file(journal, err) < 0)
		return -1;
	journal->watchdog_paused = true;
	if (write_header(journal) == 0)
		return 0;
	journal->watchdog_paused = false;
	return cannot_write(journal, err);
}

int journal_set_aside(struct journal *journal, char *path, size_t size, struct error *err)
{
	char name[64];
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	snprintf(name, sizeof(name), "kept-%lld.%09ld", (long long)now.tv_sec, now.tv_nsec);
	if (renameat(journal->directory, JOURNAL, journal->directory, name) < 0)
		return cannot_write(journal, err);
	*path = '\0';
	text_append(path, size, "%s/%s", journal->host->directory, name);
	forget(journal);
	return 0;
}

void journal_mark_restored(struct journal *journal, struct journal_entry *entry)
{
	entry->restored = true;
	write_entry(journal, entry);
}

void journal_watchdog_resumed(struct journal *journal)
{
	journal->watchdog_paused = false;
	write_header(journal);
}

void journal_remove(struct journal *journal)
{
	if (journal->fd >= 0)
		unlinkat(journal->directory, JOURNAL, 0);
	forget(journal);
}
