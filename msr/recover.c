#include "msr/recover.h"

#include "msr/base/text.h"
#include "msr/restore.h"

#define NOTE(recovery, ...) text_append((recovery)->note, sizeof((recovery)->note), __VA_ARGS__)

int recover_explain_failure(const struct journal *journal, struct error *err)
{
	error_set(err, ERROR_COUNTERS_TAKEN, err->remedy, "not everything could be put back: %s",
		  err->cause);
	if (!journal->host)
		return -1;
	return error_remedy(err,
			    "%s; then run 'pmuaudit restore', which has the old values in "
			    "%s/journal (--discard gives them up)",
			    err->remedy, journal->host->directory);
}

static int explain_damage(const struct journal *journal, struct error *err)
{
	return error_set(
		err, ERROR_COUNTERS_TAKEN,
		"'pmuaudit restore --salvage' replays its intact lines, and --discard none; "
		"both keep the file",
		"%s/journal is damaged, or not a plain file of yours, so it was not "
		"replayed: a killed run may have left registers changed",
		journal->host->directory);
}

/* The driver that wrote the journal comes first. Any CPU will do, as some may be offline. */
static int open_device(const struct journal *journal, struct msr *device, struct error *err)
{
	enum msr_route own = journal->masked ? MSR_SAFE : MSR_DRIVER;
	enum msr_route other = journal->masked ? MSR_DRIVER : MSR_SAFE;
	struct error ignored;

	for (size_t i = 0; i < journal->count; i++)
		if (msr_device_open(device, own, journal->entries[i].cpu, err) == 0 ||
		    msr_device_open(device, other, journal->entries[i].cpu, &ignored) == 0)
			return 0;
	return journal->count ? -1 : 0;
}

static int replay(struct journal *journal, const struct msr *device, struct msr_recovery *recovery,
		  struct error *err)
{
	struct restore_summary summary;
	struct msr opened = { 0 };

	if (!device && open_device(journal, &opened, err) < 0)
		return recover_explain_failure(journal, err);

	int status = restore_journal(journal, device ? device : &opened, true, &summary, err);

	if (opened.ops)
		opened.ops->close(opened.self);
	if (status < 0)
		return recover_explain_failure(journal, err);
	recovery->registers = summary.changed;
	NOTE(recovery, "An earlier run did not clean up: restored %zu register%s%s.",
	     summary.changed, summary.changed == 1 ? "" : "s",
	     summary.watchdog_resumed ? " and the NMI watchdog" : "");
	if (summary.left)
		NOTE(recovery, " Left %zu alone, as another program has reprogrammed CPU %u since.",
		     summary.left, summary.left_cpu);
	return 0;
}

static int set_aside(struct journal *journal, const char *why, struct msr_recovery *recovery,
		     struct error *err)
{
	char path[PATH_MAX];

	if (journal_set_aside(journal, path, sizeof(path), err) < 0)
		return -1;
	NOTE(recovery, "%s%s It is kept as %s.", *recovery->note ? " " : "", why, path);
	return 0;
}

int recover_journal(struct journal *journal, const struct msr *device, unsigned cpus,
		    enum recover_mode mode, struct msr_recovery *recovery, struct error *err)
{
	int state = journal_load(journal, cpus, err);

	if (state < 0 || state == JOURNAL_ABSENT)
		return state;
	if (state == JOURNAL_OTHER_BOOT)
		return set_aside(
			journal,
			"A journal from another boot was not replayed: a reboot resets the "
			"registers.",
			recovery, err);
	if (mode == RECOVER_DISCARD)
		return set_aside(
			journal,
			"The journal was not replayed, so registers and kernel.nmi_watchdog "
			"may stay changed until a reboot.",
			recovery, err);
	if (state == JOURNAL_DAMAGED && mode != RECOVER_SALVAGE)
		return explain_damage(journal, err);
	if (replay(journal, device, recovery, err) < 0)
		return -1;
	if (state == JOURNAL_DAMAGED)
		return set_aside(
			journal,
			"The journal was damaged, so other registers and kernel.nmi_watchdog "
			"may stay changed until a reboot.",
			recovery, err);
	journal_remove(journal);
	return 0;
}

int recover_host(const struct host *host, struct cpuid cpuid, enum recover_mode mode,
		 struct msr_recovery *recovery, struct error *err)
{
	struct journal journal;
	struct host_lock lock;
	int status = -1;

	*recovery = (struct msr_recovery){ 0 };
	if (journal_open(&journal, host, err) == 0 &&
	    host_lock(&lock, host, journal.directory, err) == 0) {
		status = recover_journal(&journal, NULL, allowlist_cpus(&cpuid), mode, recovery,
					 err);
		host_unlock(&lock);
	}
	journal_close(&journal);
	return status;
}

int recover_inspect(struct journal *journal, const struct host *host, struct cpuid cpuid,
		    struct error *err)
{
	if (journal_open(journal, host, err) < 0 ||
	    host_check_lock(host, journal->directory, err) < 0)
		return -1;

	int state = journal_load(journal, allowlist_cpus(&cpuid), err);

	return state == JOURNAL_DAMAGED ? explain_damage(journal, err) : state;
}
