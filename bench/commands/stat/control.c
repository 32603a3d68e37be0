#include "bench/commands/stat/control.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "msr/base/text.h"

#define FORMS "give fifo:CTL[,ACK] or fd:CTL[,ACK]"

static bool starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

/*
 * The program may share `fd`, and could make it block. So a pipe is opened anew, and for both
 * directions, which also spares us end of file and SIGPIPE.
 */
static int adopt(struct control *control, int fd, bool by_number, const char *name,
		 struct error *err)
{
	struct stat status;
	char path[32];

	if (fstat(fd, &status) < 0 ||
	    !(S_ISFIFO(status.st_mode) || (by_number && S_ISSOCK(status.st_mode))))
		return error_set(err, ERROR_USAGE, "make one with mkfifo",
				 "--control: '%.300s' is not a pipe", name);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);

	int own = S_ISSOCK(status.st_mode) ? fcntl(fd, F_DUPFD_CLOEXEC, 0)
					   : open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);

	if (own < 0)
		return error_set(err, ERROR_USAGE, "check its permissions",
				 "--control: cannot open '%.300s': %s", name, strerror(errno));
	control->is_socket[control->fd_count] = S_ISSOCK(status.st_mode);
	control->fds[control->fd_count++] = own;
	return 0;
}

static int open_end(struct control *control, bool by_number, const char *name, struct error *err)
{
	uint64_t number;

	if (by_number) {
		/* Those that close on exec are pmuaudit's own. */
		if (!text_to_u64(name, &number) || number > INT_MAX ||
		    fcntl((int)number, F_GETFD) != 0)
			return error_set(err, ERROR_USAGE,
					 "sudo closes descriptors, so give fifo:CTL[,ACK] there",
					 "--control: '%.300s' is no open descriptor", name);
		return adopt(control, (int)number, true, name, err);
	}

	int fd = open(name, O_PATH | O_CLOEXEC);

	if (fd < 0)
		return error_set(err, ERROR_USAGE, "make it with mkfifo",
				 "--control: cannot open '%.300s': %s", name, strerror(errno));

	int status = adopt(control, fd, false, name, err);

	close(fd);
	return status;
}

int control_open(struct control *control, const char *text, struct error *err)
{
	bool by_number = starts_with(text, "fd:");
	char names[2 * PATH_MAX], *rest = names;

	if ((!by_number && !starts_with(text, "fifo:")) || strlen(text) >= sizeof(names))
		return error_set(err, ERROR_USAGE, FORMS, "bad --control '%.300s'", text);
	snprintf(names, sizeof(names), "%s", strchr(text, ':') + 1);
	if (open_end(control, by_number, strsep(&rest, ","), err) < 0)
		return -1;
	return rest && *rest ? open_end(control, by_number, rest, err) : 0;
}

int control_ready_fd(const struct control *control)
{
	return control->fd_count && !control->ended ? control->fds[0] : -1;
}

/* Like perf stat, it goes by the start of the line, and answers perf record's commands too. */
static void obey(struct control *control, bool *enabled)
{
	static const char *const commands[] = { "enable",   "disable", "ping",
						"snapshot", "evlist",  "stop" };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!starts_with(control->line, commands[i]))
			continue;
		*enabled = i < 2 ? i == 0 : *enabled;
		control->unanswered++;
		return;
	}
	control->saw_unknown |= control->length > 0;
}

void control_receive(struct control *control, bool *enabled)
{
	int fd = control_ready_fd(control);
	char bytes[256];

	if (fd < 0)
		return;

	ssize_t count = control->is_socket[0] ? recv(fd, bytes, sizeof(bytes), MSG_DONTWAIT)
					      : read(fd, bytes, sizeof(bytes));

	control->ended = count == 0 || (count < 0 && errno != EAGAIN);
	for (ssize_t i = 0; i < count; i++) {
		if (bytes[i] == '\n' || bytes[i] == '\0') {
			obey(control, enabled);
			control->length = 0;
		} else if (control->length + 1 < sizeof(control->line)) {
			control->line[control->length++] = bytes[i];
		}
		control->line[control->length] = '\0';
	}
	/* perf does not wait for the end of a line that names a command. */
	if (text_is(control->line, "enable") || text_is(control->line, "disable")) {
		obey(control, enabled);
		control->line[control->length = 0] = '\0';
	}
}

void control_answer(struct control *control)
{
	static const char ack[] = "ack\n"; /* perf sends the NUL too, and programs read 5 bytes */
	int fd = control->fds[1];

	for (; control->fd_count > 1 && control->unanswered > 0; control->unanswered--)
		if ((control->is_socket[1] ? send(fd, ack, sizeof(ack), MSG_DONTWAIT | MSG_NOSIGNAL)
					   : write(fd, ack, sizeof(ack))) < 0)
			break;
	control->unanswered = 0;
}

void control_close(struct control *control)
{
	while (control->fd_count > 0)
		close(control->fds[--control->fd_count]);
}
