#include "bench/cli/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
	MAX_LINKS = 40,
	NOBODY = -1,
};

struct destination {
	char path[PATH_MAX]; /* with links in its last part followed */
	struct stat status;
	bool exists;
	bool descriptor;  /* `path` is a link of /proc, such as /dev/stdout leads to */
	uid_t link_owner; /* another user who had a say in where it leads, or NOBODY */
};

static int cannot_write(const char *path, int errnum, struct error *err)
{
	if (errnum == ENOMEM)
		return error_no_memory(err);
	return error_set(err, ERROR_USAGE,
			 errnum == ENOSPC || errnum == EDQUOT ? "free some space"
							      : "choose a file that can be written",
			 "cannot write %s: %s", path, strerror(errnum));
}

static const char *directory_of(const char *path, char copy[PATH_MAX])
{
	snprintf(copy, PATH_MAX, "%s", path);
	return dirname(copy);
}

/* This and the functions below that take no `err` return 0, or an errno. */
static int follow(struct destination *to, int link)
{
	char target[PATH_MAX] = "", copy[PATH_MAX];
	const char *directory = directory_of(to->path, copy);
	uid_t owner = to->status.st_uid;

	if (owner != 0 && owner != geteuid()) {
		if (to->link_owner != (uid_t)NOBODY && to->link_owner != owner)
			return EACCES;
		to->link_owner = owner;
	}
	if (readlinkat(link, "", target, sizeof(target) - 1) < 0)
		return errno;

	int length = *target == '/' ? snprintf(to->path, PATH_MAX, "%s", target)
				    : snprintf(to->path, PATH_MAX, "%s/%s", directory, target);

	return length < PATH_MAX ? 0 : ENAMETOOLONG;
}

/* Links are followed by hand, because rename() would replace the link and not its file. */
static int resolve(struct destination *to)
{
	for (int links = 0; links < MAX_LINKS; links++) {
		int fd = open(to->path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
		struct statfs system = { 0 };

		to->exists = fd >= 0;
		if (fd < 0)
			return errno == ENOENT && *to->path ? 0 : errno;

		int errnum = fstat(fd, &to->status) == 0 && fstatfs(fd, &system) == 0 ? 0 : errno;
		bool link = !errnum && S_ISLNK(to->status.st_mode);

		to->descriptor = link && system.f_type == PROC_SUPER_MAGIC;
		if (to->descriptor)
			errnum = stat(to->path, &to->status) == 0 ? 0 : errno;
		else if (link)
			errnum = follow(to, fd);
		close(fd);
		if (errnum || !link || to->descriptor)
			return errnum;
	}
	return ELOOP;
}

/* Another user's link may lead only to what is that user's own: root could write anywhere. */
static bool link_is_trusted(const struct destination *to)
{
	struct stat status = to->status;
	char copy[PATH_MAX];

	if (to->link_owner == (uid_t)NOBODY)
		return true;
	return (to->exists || stat(directory_of(to->path, copy), &status) == 0) &&
	       status.st_uid == to->link_owner;
}

static bool is_replaced(const struct destination *to)
{
	return !to->exists || (S_ISREG(to->status.st_mode) && !to->descriptor);
}

static int check_access(const struct destination *to)
{
	char copy[PATH_MAX];

	if (to->exists ? S_ISDIR(to->status.st_mode) : to->path[strlen(to->path) - 1] == '/')
		return EISDIR;
	if (to->exists && !to->descriptor && access(to->path, W_OK) != 0)
		return errno;
	if (is_replaced(to) && access(directory_of(to->path, copy), W_OK | X_OK) != 0)
		return errno;
	return 0;
}

static int find(struct destination *to, const char *path, struct error *err)
{
	*to = (struct destination){ .link_owner = (uid_t)NOBODY };

	int errnum =
		snprintf(to->path, PATH_MAX, "%s", path) < PATH_MAX ? resolve(to) : ENAMETOOLONG;

	if (!errnum && !link_is_trusted(to))
		return error_set(err, ERROR_USAGE, "name the file itself",
				 "will not write %s: it is another user's link to a file that is "
				 "not theirs",
				 path);
	if (!errnum && to->exists && S_ISBLK(to->status.st_mode))
		return error_set(err, ERROR_USAGE, "name a file",
				 "will not write %s: it is a block device", path);
	if (!errnum)
		errnum = check_access(to);
	return errnum ? cannot_write(path, errnum, err) : 0;
}

bool file_id_of(struct file_id *id, const char *path)
{
	struct destination to = { .link_owner = (uid_t)NOBODY };
	char copy[PATH_MAX];
	bool resolved = snprintf(to.path, PATH_MAX, "%s", path) < PATH_MAX && resolve(&to) == 0;

	*id = (struct file_id){ .mode = S_IFREG, .replaced = is_replaced(&to) };
	if (stat(path, &to.status) == 0)
		id->mode = to.status.st_mode;
	else if (resolved && stat(directory_of(to.path, copy), &to.status) == 0)
		snprintf(id->name, sizeof(id->name), "%s", basename(to.path));
	else
		return false;
	id->device = to.status.st_dev;
	id->inode = to.status.st_ino;
	return true;
}

bool file_id_of_stream(struct file_id *id, int fd)
{
	struct stat status;

	if (fstat(fd, &status) != 0)
		return false;
	*id = (struct file_id){ status.st_dev, status.st_ino, .mode = status.st_mode };
	return true;
}

bool file_id_same(const struct file_id *one, const struct file_id *other)
{
	return one->device == other->device && one->inode == other->inode &&
	       strcmp(one->name, other->name) == 0;
}

int output_file_check(const char *path, struct error *err)
{
	struct destination to;

	return strcmp(path, "-") == 0 ? 0 : find(&to, path, err);
}

static int write_and_close(int fd, struct content content, bool sync)
{
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
	int errnum = file ? 0 : errno;

	if (!file) {
		close(fd);
		return errnum;
	}
	__fsetlocking(file, FSETLOCKING_BYCALLER);
	content.write(content.data, file);
	if (fflush(file) != 0 || ferror(file) || (sync && fsync(fd) != 0))
		errnum = errno ? errno : EIO;
	if (fclose(file) != 0 && !errnum)
		errnum = errno;
	return errnum;
}

/* Through a stream of its own, since standard error has no buffer. */
int output_write_stream(FILE *stream, const char *name, struct content content, struct error *err)
{
	if (error_if_memory_ran_out(err) < 0)
		return -1;

	int errnum = fflush(stream) != 0
			     ? errno
			     : write_and_close(fcntl(fileno(stream), F_DUPFD_CLOEXEC, 0), content,
					       false);

	return errnum ? cannot_write(name, errnum, err) : 0;
}

/* One of our own descriptors is shared, not opened again, to keep its place in the file. */
static int open_in_place(const struct destination *to)
{
	int fd = (int)strtol(strrchr(to->path, '/') ? strrchr(to->path, '/') + 1 : to->path, NULL,
			     10);
	struct stat status;

	if (to->descriptor && fstat(fd, &status) == 0 && status.st_dev == to->status.st_dev &&
	    status.st_ino == to->status.st_ino)
		return fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return open(to->path,
		    O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC | (to->descriptor ? 0 : O_NOFOLLOW));
}

static void inherit_permissions(int fd, const struct destination *to)
{
	mode_t mask = umask(0);
	mode_t mode = to->exists ? to->status.st_mode & ACCESSPERMS : DEFFILEMODE & ~mask;

	umask(mask);
	/* Only root may give a file away. The old group's rights must not pass to another. */
	if (to->exists && fchown(fd, to->status.st_uid, to->status.st_gid) != 0 &&
	    fchown(fd, (uid_t)NOBODY, to->status.st_gid) != 0)
		mode &= ~S_IRWXG;
	fchmod(fd, mode);
}

static char temporary[PATH_MAX + 32]; /* empty unless it exists */

__attribute__((destructor)) static void remove_temporary(void)
{
	if (*temporary)
		unlink(temporary);
}

static int replace(const struct destination *to, struct content content)
{
	char copy[PATH_MAX];

	snprintf(temporary, sizeof(temporary), "%s/.pmuaudit-XXXXXX", directory_of(to->path, copy));

	int fd = mkostemp(temporary, O_CLOEXEC);

	if (fd < 0) {
		*temporary = '\0';
		return errno;
	}
	inherit_permissions(fd, to);

	int errnum = write_and_close(fd, content, true);

	if (!errnum && rename(temporary, to->path) != 0)
		errnum = errno;
	if (errnum)
		remove_temporary();
	*temporary = '\0';
	return errnum;
}

/* Signals wait, so that none leaves the temporary file behind; a size limit becomes an error. */
static int replace_undisturbed(const struct destination *to, struct content content)
{
	struct sigaction ignore = { .sa_handler = SIG_IGN }, old_action;
	sigset_t held, old_mask;

	sigfillset(&held);
	sigdelset(&held, SIGXFSZ);
	sigaction(SIGXFSZ, &ignore, &old_action);
	pthread_sigmask(SIG_BLOCK, &held, &old_mask);

	int errnum = replace(to, content);

	pthread_sigmask(SIG_SETMASK, &old_mask, NULL);
	sigaction(SIGXFSZ, &old_action, NULL);
	return errnum;
}

int output_write(const char *path, struct content content, struct error *err)
{
	struct destination to;

	if (strcmp(path, "-") == 0)
		return output_write_stream(stdout, "standard output", content, err);
	if (error_if_memory_ran_out(err) < 0 || find(&to, path, err) < 0)
		return -1;

	int errnum = is_replaced(&to) ? replace_undisturbed(&to, content)
				      : write_and_close(open_in_place(&to), content, false);

	return errnum ? cannot_write(path, errnum, err) : 0;
}
