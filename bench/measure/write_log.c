#include "bench/measure/write_log.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "msr/allowlist.h"
#include "msr/base/memory.h"

/* A write may start or end a window, so logging one is a look into a table that never grows. */
enum {
	SLOT_BITS = 14,
	SLOTS = 1 << SLOT_BITS,
	MOST_USED = SLOTS * 3 / 4,
};

struct logged {
	uint64_t value;
	uint32_t reg;
	enum {
		SLOT_FREE,
		SLOT_WRITTEN,
		SLOT_FOUND, /* read just before the first write */
	} kind;
};

struct write_log {
	struct msr_ops ops;
	struct msr device;
	size_t used;
	bool overflowed;
	struct logged slots[SLOTS];
};

/* Writes come one at a time, but reads from many threads at once. */
static _Thread_local struct logged last_read;

static void note_write(struct write_log *log, uint32_t reg, uint64_t value)
{
	size_t at = (reg * UINT32_C(2654435761)) >> (32 - SLOT_BITS);
	bool first = true;

	for (; log->slots[at].kind != SLOT_FREE; at = (at + 1) % SLOTS) {
		if (log->slots[at].reg != reg)
			continue;
		if (log->slots[at].kind == SLOT_WRITTEN && log->slots[at].value == value)
			return;
		first = false;
	}
	log->overflowed = log->used >= MOST_USED;
	if (log->overflowed)
		return;
	log->slots[at] = (struct logged){ value, reg, SLOT_WRITTEN };
	log->used++;
	if (!first || last_read.kind == SLOT_FREE || last_read.reg != reg)
		return;
	while (log->slots[at].kind != SLOT_FREE)
		at = (at + 1) % SLOTS;
	log->slots[at] = last_read;
	log->used++;
}

static int log_read(void *self, unsigned cpu, uint32_t reg, uint64_t *value, struct error *err)
{
	struct write_log *log = self;

	if (log->device.ops->read(log->device.self, cpu, reg, value, err) < 0)
		return -1;
	last_read = (struct logged){ *value, reg, SLOT_FOUND };
	return 0;
}

static int log_write(void *self, unsigned cpu, uint32_t reg, uint64_t value, struct error *err)
{
	struct write_log *log = self;

	note_write(log, reg, value);
	return log->device.ops->write(log->device.self, cpu, reg, value, err);
}

static void log_close(void *self)
{
	struct write_log *log = self;

	log->device.ops->close(log->device.self);
	free(log);
}

void write_log_attach(struct msr *device)
{
	struct write_log *log = must_have(calloc(1, sizeof(*log)));

	log->ops = (struct msr_ops){ device->ops->name, log_read, log_write, log_close };
	last_read.kind = SLOT_FREE;
	log->device = *device;
	*device = (struct msr){ &log->ops, log };
}

static int by_register_and_value(const void *left, const void *right)
{
	const struct logged *one = left, *other = right;

	if (one->reg != other->reg)
		return one->reg < other->reg ? -1 : 1;
	return (one->value > other->value) - (one->value < other->value);
}

static void list_registers(struct run *run, const struct logged *slots, unsigned cpus)
{
	struct written_register *entry = NULL;

	run->registers.count = 0;
	for (const struct logged *slot = slots; slot < slots + SLOTS; slot++) {
		if (slot->kind == SLOT_FREE)
			continue;

		const struct allowed *row = allowlist_find(cpus, slot->reg);
		const struct written_register next = { slot->reg, .name = row ? row->name : NULL };
		const char *value = pool_format(run->pool, "0x%" PRIx64, slot->value);

		if (!entry || slot->reg != entry->address)
			entry = list_add(run->pool, run->registers, POOL_COPY(run->pool, next));
		if (slot->kind == SLOT_FOUND)
			entry->found = value;
		else
			list_add(run->pool, entry->written, value);
	}
}

void write_log_report(const struct msr *device, struct cpuid cpuid, struct run *run)
{
	const struct write_log *log = device->self;
	struct logged *sorted = must_have(malloc(sizeof(log->slots)));

	memcpy(sorted, log->slots, sizeof(log->slots));
	qsort(sorted, SLOTS, sizeof(*sorted), by_register_and_value);
	list_registers(run, sorted, allowlist_cpus(&cpuid));
	if (log->overflowed)
		run_add_note(run, "More register values were written than the record lists.");
	free(sorted);
}
