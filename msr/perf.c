#include "msr/perf.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "msr/base/memory.h"
#include "msr/base/text.h"

static long or_errno(long result)
{
	return result < 0 ? -errno : result;
}

static int kernel_open(void *self, struct perf_event_attr *attr, pid_t pid, int cpu, int group)
{
	(void)self;
	return or_errno(syscall(SYS_perf_event_open, attr, pid, cpu, group, PERF_FLAG_FD_CLOEXEC));
}

static int kernel_ioctl(void *self, int fd, unsigned long request, unsigned long flags)
{
	(void)self;
	return or_errno(ioctl(fd, request, flags));
}

static ssize_t kernel_read(void *self, int fd, void *buffer, size_t size)
{
	(void)self;
	return or_errno(read(fd, buffer, size));
}

static void kernel_close(void *self, int fd)
{
	(void)self;
	close(fd);
}

static void kernel_each_pmu(void *self, void (*visit)(void *, const char *), void *context)
{
	struct dirent **entries = NULL;
	int count = scandir(self, &entries, NULL, versionsort);

	if (count < 0 && errno == ENOMEM)
		must_have(NULL);
	for (int i = 0; i < count; i++) {
		if (entries[i]->d_name[0] != '.')
			visit(context, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
}

static int kernel_describe(void *self, const char *pmu, const char *file, char *text, size_t size)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s/%s", (const char *)self, pmu, file);
	return text_read_file(path, text, size);
}

struct perf perf_kernel(const char *sysfs)
{
	static const struct perf_ops ops = {
		.open = kernel_open,
		.ioctl = kernel_ioctl,
		.read = kernel_read,
		.close = kernel_close,
		.each_pmu = kernel_each_pmu,
		.describe = kernel_describe,
	};

	return (struct perf){ &ops, (void *)sysfs };
}
