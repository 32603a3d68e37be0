#include "bench/model/readers.h"

static bool same_text(const char *one, const char *other)
{
	return text_is(or_empty(one), or_empty(other));
}

static struct reader_cpu *add_reader(struct run *whole, const struct run *part, unsigned cpu,
				     const char *kind)
{
	const struct reader_cpu reader = {
		.cpu = cpu,
		.kind = kind,
		.profile_name = part->machine.profile,
		.counters = part->machine.hardware->counters,
		.backend = part->machine.backend,
		.prefetch = part->machine.prefetch,
	};

	return list_add(whole->pool, whole->readers, POOL_COPY(whole->pool, reader));
}

void readers_start(struct run *run, unsigned cpu, const char *kind)
{
	add_reader(run, run, cpu, kind);
}

struct run readers_new_part(const struct run *whole)
{
	struct run part;

	run_start(&part, whole->pool, whole->command, whole->origin);
	part.settings = whole->settings;
	return part;
}

/* The first reader with that profile, which is the one that holds it. */
static const struct reader_cpu *holder_of_profile(const struct run *run,
						  const struct reader_cpu *reader)
{
	for_each (other, run->readers)
		if (same_text(other->profile_name, reader->profile_name))
			return other;
	return reader;
}

static void add_register(struct run *whole, struct written_register *added)
{
	for_each (known, whole->registers) {
		if (known->address != added->address)
			continue;
		for_each (value, added->written) {
			bool listed = false;

			for_each (earlier, known->written)
				listed |= text_is(earlier, value);
			if (!listed)
				list_add(whole->pool, known->written, value);
		}
		return;
	}
	list_add(whole->pool, whole->registers, added);
}

/* `tag` ends the names, and `owner` is the reader's own tag. */
static void take_in(struct run *whole, const struct run *part, const char *tag, const char *owner)
{
	struct pool *pool = whole->pool;

	for_each (measurement, part->measurements) {
		measurement->name = pool_format(pool, "%s@%s", measurement->name, tag);
		measurement->reader = owner;
		list_add(pool, whole->measurements, measurement);
	}
	for_each (obstacle, part->obstacles) {
		if (obstacle.experiment && tag)
			obstacle.experiment = pool_format(pool, "%s@%s", obstacle.experiment, tag);
		obstacle.reader = owner;
		list_add(pool, whole->obstacles, obstacle);
	}
	for_each (note, part->notes)
		run_add_note(whole, "%s", note);
	for_each (written, part->registers)
		add_register(whole, written);
	whole->uncore_taken |= part->uncore_taken;
}

void readers_add(struct run *whole, const struct run *part, unsigned cpu, const char *kind,
		 const char *tag)
{
	struct reader_cpu *reader = add_reader(whole, part, cpu, kind);

	reader->tag = tag;
	if (holder_of_profile(whole, reader) == reader) {
		reader->profile = part->profile;
		reader->cpu_profile = part->cpu_profile;
	}
	take_in(whole, part, tag, tag);
}

void readers_add_visit(struct run *whole, const struct run *part, unsigned cpu, const char *kind)
{
	const struct reader_cpu *known = reader_on(whole, cpu);
	const char *tag = pool_format(whole->pool, "cpu%u", cpu);

	for_each (measurement, part->measurements)
		measurement->visit = true;
	if (known) {
		take_in(whole, part, tag, known->tag);
		return;
	}
	readers_add(whole, part, cpu, kind, tag);
	whole->readers.at[whole->readers.count - 1]->visit_only = true;
}

void readers_add_shared(struct run *whole, const struct run *part)
{
	take_in(whole, part, NULL, NULL);
}

const struct reader_cpu *reader_on(const struct run *run, unsigned cpu)
{
	for_each (reader, run->readers)
		if (reader->cpu == cpu)
			return reader;
	return NULL;
}

bool run_has_visits(const struct run *run)
{
	for_each (reader, run->readers)
		if (reader->visit_only)
			return true;
	for_each (measurement, run->measurements)
		if (measurement->visit)
			return true;
	return false;
}

struct run run_of_reader(const struct run *whole, const struct reader_cpu *reader)
{
	const struct reader_cpu *holder = holder_of_profile(whole, reader);
	struct run part = *whole;

	list_clear(part.readers);
	list_clear(part.measurements);
	list_clear(part.obstacles);
	part.machine.profile = reader->profile_name;
	part.machine.backend = reader->backend;
	part.machine.prefetch = reader->prefetch;
	if (holder->tag) {
		part.profile = holder->profile;
		part.cpu_profile = holder->cpu_profile;
	}
	for_each (measurement, whole->measurements)
		if (same_text(measurement->reader, reader->tag))
			list_add(part.pool, part.measurements, measurement);
	for_each (obstacle, whole->obstacles)
		if (same_text(obstacle.reader, reader->tag))
			list_add(part.pool, part.obstacles, obstacle);
	return part;
}

struct findings findings_of_reader(const struct findings *whole, const struct reader_cpu *reader)
{
	struct findings part = { .pool = whole->pool };

	for_each (analysis, whole->analyses)
		if (same_text(analysis->measurement->reader, reader->tag))
			list_add(part.pool, part.analyses, analysis);
	for_each (finding, whole->all)
		if (finding->cpu == (int)reader->cpu)
			list_add(part.pool, part.all, finding);
	for_each (result, whole->roles)
		if (result->cpu == (int)reader->cpu)
			list_add(part.pool, part.roles, result);
	findings_conclude(&part);
	return part;
}

static bool has_one_reader(const struct run *run, const char *tag)
{
	size_t count = !run->readers.count && !tag;

	for_each (reader, run->readers)
		count += same_text(reader->tag, tag);
	return count == 1;
}

bool readers_are_consistent(const struct run *run)
{
	if (run->readers.count > MIN(run->topology.cpu_count, TOPOLOGY_MAX_CPUS))
		return false;
	for_each (reader, run->readers)
		if (!topology_cpu(&run->topology, reader->cpu) || !has_one_reader(run, reader->tag))
			return false;
	for_each (measurement, run->measurements)
		if (!has_one_reader(run, measurement->reader))
			return false;
	for_each (obstacle, run->obstacles)
		if (!has_one_reader(run, obstacle.reader))
			return false;
	return true;
}
