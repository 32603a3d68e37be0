#include "bench/suite/write_log.h"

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

struct slot {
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
	struct slot last_read;
	size_t used;
	bool overflowed;
	struct slot slots[SLOTS];
};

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
	log->slots[at] = (struct slot){ value, reg, SLOT_WRITTEN };
	log->used++;
	if (!first || log->last_read.kind == SLOT_FREE || log->last_read.reg != reg)
		return;
	while (log->slots[at].kind != SLOT_FREE)
		at = (at + 1) % SLOTS;
	log->slots[at] = log->last_read;
	log->used++;
}

static int log_read(void *self, unsigned cpu, uint32_t reg, uint64_t *value, struct error *err)
{
	struct write_log *log = self;

	if (log->device.ops->read(log->device.self, cpu, reg, value, err) < 0)
		return -1;
	log->last_read = (struct slot){ *value, reg, SLOT_FOUND };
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

int write_log_attach(struct msr *device, struct error *err)
{
	struct write_log *log = calloc(1, sizeof(*log));

	if (!log) {
		device->ops->close(device->self);
		return error_no_memory(err);
	}
	log->ops = (struct msr_ops){ device->ops->name, log_read, log_write, log_close };
	log->device = *device;
	*device = (struct msr){ &log->ops, log };
	return 0;
}

static int by_register_and_value(const void *left, const void *right)
{
	const struct slot *one = left, *other = right;

	if (one->reg != other->reg)
		return one->reg < other->reg ? -1 : 1;
	return (one->value > other->value) - (one->value < other->value);
}

static json_t *list_registers(const struct slot *slots, unsigned cpus)
{
	json_t *registers = json_array(), *entry = NULL;
	uint32_t reg = 0;

	for (const struct slot *slot = slots; slot < slots + SLOTS; slot++) {
		if (slot->kind == SLOT_FREE)
			continue;
		if (!entry || slot->reg != reg) {
			const struct allowed *row = allowlist_find(cpus, slot->reg);

			reg = slot->reg;
			entry = json_pack("{s:o, s:s?, s:n, s:[]}", "address", value_hex(reg),
					  "name", row ? row->name : NULL, "found", "written");
			json_array_append_new(registers, entry);
		}
		if (slot->kind == SLOT_FOUND)
			json_object_set_new(entry, "found", value_hex(slot->value));
		else
			json_array_append_new(json_object_get(entry, "written"),
					      value_hex(slot->value));
	}
	return registers;
}

void write_log_report(const struct msr *device, struct cpuid cpuid, json_t *record)
{
	const struct write_log *log = device->self;
	struct slot *sorted = must_have(malloc(sizeof(log->slots)));

	memcpy(sorted, log->slots, sizeof(log->slots));
	qsort(sorted, SLOTS, sizeof(*sorted), by_register_and_value);
	json_object_set_new(record, "registers", list_registers(sorted, allowlist_cpus(&cpuid)));
	if (log->overflowed)
		record_add_note(record, "More register values were written than the record lists.");
	free(sorted);
}
