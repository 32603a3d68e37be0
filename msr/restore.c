#include "msr/restore.h"

#include <inttypes.h>
#include <string.h>

enum {
	CPU_TAKEN = 1 << 0,	 /* someone has enabled a counter since our process died */
	CPU_HAD_OWNER = 1 << 1,	 /* we took a counter that was in use */
	CPU_WRONG_DATA = 1 << 2, /* a count or a mask is not back */
	CPU_FAILED = 1 << 3,
};

struct restorer {
	struct journal *journal;
	const struct msr *device;
	bool stale;
	struct restore_summary *summary;
	struct error *err; /* points to `later` once the caller's holds a failure */
	struct error later;
	uint8_t cpus[MSR_MAX_CPUS];
};

static int get(struct restorer *self, unsigned cpu, uint32_t reg, uint64_t *value)
{
	return self->device->ops->read(self->device->self, cpu, reg, value, self->err);
}

static int put(struct restorer *self, unsigned cpu, uint32_t reg, uint64_t value)
{
	return self->device->ops->write(self->device->self, cpu, reg, value, self->err);
}

static bool is_data(const struct allowed *row)
{
	return row->kind == REG_COUNT || row->kind == REG_MASK;
}

/* The enable bits of the counters that we may have taken. */
static uint64_t taken_enables(const struct journal_entry *entry)
{
	return entry->row->enable & ~allowed_shared_bits(entry->row, entry->found);
}

static bool is_taken(const struct restorer *self, const struct journal_entry *entry, uint64_t now)
{
	bool cpu_taken = self->cpus[entry->cpu] & CPU_TAKEN;

	if (is_data(entry->row) || entry->row->kind == REG_FREEZE || entry->row->kind == REG_THAW)
		return cpu_taken;
	if (!self->stale || journal_explains(self->journal, entry, now))
		return false;
	if (entry->row->kind == REG_SELECT)
		return now & entry->row->enable;
	return cpu_taken || entry->row->kind == REG_SETTING;
}

static void find_owners(struct restorer *self, struct journal_entry *entry)
{
	uint64_t now;

	if (entry->found & taken_enables(entry))
		self->cpus[entry->cpu] |= CPU_HAD_OWNER;
	if (self->stale && entry->row->kind == REG_SELECT &&
	    get(self, entry->cpu, entry->reg, &now) == 0 && is_taken(self, entry, now))
		self->cpus[entry->cpu] |= CPU_TAKEN;
}

/* A failure here shows when the register's own turn comes. */
static void stop(struct restorer *self, struct journal_entry *entry)
{
	bool shared = entry->row->kind == REG_GATE && self->cpus[entry->cpu] & CPU_TAKEN;
	uint64_t now, kept = allowed_shared_bits(entry->row, entry->found);

	if (!allowed_is_switch(entry->row) || shared ||
	    get(self, entry->cpu, entry->reg, &now) < 0 || !(now & ~kept) ||
	    is_taken(self, entry, now))
		return;
	if (put(self, entry->cpu, entry->reg, now & kept) == 0 && entry->found == (now & kept))
		self->summary->changed++; /* that was all it needed */
}

static uint64_t wanted_value(const struct restorer *self, const struct journal_entry *entry,
			     uint64_t now)
{
	uint64_t mine = allowed_own_bits(entry->row);
	uint64_t wanted = (now & ~mine) | (entry->found & mine);

	/* Better a stopped counter than one that runs on with our count or our mask. */
	return self->cpus[entry->cpu] & CPU_WRONG_DATA ? wanted & ~taken_enables(entry) : wanted;
}

static int read_back(struct restorer *self, const struct journal_entry *entry, uint64_t wanted)
{
	/* Without the alias, a write sets the low half and copies bit 31 upwards. */
	uint64_t bits = entry->row->alias && !entry->full_width ? UINT32_MAX : UINT64_MAX;
	uint64_t now, later;

	if (get(self, entry->cpu, entry->reg, &now) < 0)
		return -1;
	if (!((now ^ wanted) & bits))
		return 0;
	/* A counter that we never stopped has moved on already. */
	if (entry->row->kind == REG_COUNT && get(self, entry->cpu, entry->reg, &later) == 0 &&
	    later != now)
		return 0;
	if (!self->err)
		return -1;
	return error_set(self->err, ERROR_WRITE_IGNORED, "find out what else writes it",
			 "MSR %#x of CPU %u holds 0x%" PRIx64 " after a write of 0x%" PRIx64,
			 entry->reg, entry->cpu, now, wanted);
}

static int write_back(struct restorer *self, const struct journal_entry *entry, uint64_t now)
{
	const struct allowed *row = entry->row;
	uint32_t reg = entry->full_width ? row->alias + (entry->reg - row->first) : entry->reg;
	uint64_t wanted = wanted_value(self, entry, now);

	if (now == wanted && row->kind != REG_THAW)
		return 0;
	for (int tries = row->kind == REG_GATE ? GATE_TRIES : 1; tries > 0; tries--) {
		if (put(self, entry->cpu, reg, wanted) < 0)
			return -1;
		if (row->kind == REG_THAW || read_back(self, entry, wanted) == 0) {
			self->summary->changed++;
			return 0;
		}
	}
	return -1;
}

static void fail(struct restorer *self, const struct journal_entry *entry)
{
	self->cpus[entry->cpu] |= is_data(entry->row) ? CPU_FAILED | CPU_WRONG_DATA : CPU_FAILED;
	self->summary->failed++;
	if (self->err)
		self->err = &self->later;
}

static void leave(struct restorer *self, struct journal_entry *entry, uint64_t now)
{
	if (now != entry->found) {
		self->summary->left++;
		self->summary->left_cpu = entry->cpu;
		if (is_data(entry->row))
			self->cpus[entry->cpu] |= CPU_WRONG_DATA;
	}
}

static void put_back(struct restorer *self, struct journal_entry *entry)
{
	/* The count of a counter that nobody used is put back too, but is not worth a failure. */
	bool matters = entry->row->kind != REG_COUNT || self->cpus[entry->cpu] & CPU_HAD_OWNER;
	uint64_t now;
	int status = get(self, entry->cpu, entry->reg, &now);

	if (status == 0 && is_taken(self, entry, now))
		leave(self, entry, now);
	else if (status == 0)
		status = write_back(self, entry, now);
	if (status < 0 && matters)
		fail(self, entry);
}

static void put_back_data(struct restorer *self, struct journal_entry *entry)
{
	if (is_data(entry->row))
		put_back(self, entry);
}

/* Once its owner's counter runs again, a repeated restore must not turn the count back. */
static void settle_data(struct restorer *self, struct journal_entry *entry)
{
	if (is_data(entry->row) && !(self->cpus[entry->cpu] & CPU_WRONG_DATA))
		journal_mark_restored(self->journal, entry);
}

static void put_back_select(struct restorer *self, struct journal_entry *entry)
{
	if (entry->row->kind == REG_SELECT)
		put_back(self, entry);
}

static void put_back_rest(struct restorer *self, struct journal_entry *entry)
{
	if (!is_data(entry->row) && entry->row->kind != REG_SELECT)
		put_back(self, entry);
}

/* The journal may have to stay for another CPU's sake. */
static void settle_cpu(struct restorer *self, struct journal_entry *entry)
{
	if (self->summary->failed && !(self->cpus[entry->cpu] & CPU_FAILED))
		journal_mark_restored(self->journal, entry);
}

static int resume_watchdog(struct restorer *self)
{
	int status = host_switch_watchdog(self->journal->host, true);

	if (status == 0) {
		journal_watchdog_resumed(self->journal);
		self->summary->watchdog_resumed = true;
	} else if (self->err) {
		error_set(self->err, ERROR_UNAVAILABLE, "run 'sysctl kernel.nmi_watchdog=1'",
			  "cannot switch the NMI watchdog back on: %s", strerror(-status));
	}
	return status;
}

int restore_journal(struct journal *journal, const struct msr *device, bool stale,
		    struct restore_summary *summary, struct error *err)
{
	static void (*const steps[])(struct restorer *, struct journal_entry *) = {
		find_owners,	 stop,		put_back_data, settle_data,
		put_back_select, put_back_rest, settle_cpu,
	};
	struct restorer self = { journal, device, stale, summary, .err = err };

	*summary = (struct restore_summary){ 0 };
	for (size_t step = 0; step < ARRAY_SIZE(steps); step++)
		for (size_t i = journal->count; i-- > 0;)
			if (!journal->entries[i].restored)
				steps[step](&self, &journal->entries[i]);
	if (journal->watchdog_paused && resume_watchdog(&self) < 0)
		return -1;
	return summary->failed ? -1 : 0;
}
