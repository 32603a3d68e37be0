#include "bench/commands/stat/marks.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/epoll.h>

#include "bench/machine/helper.h"
#include "include/pmuaudit.h"

struct connection {
	bool open;
	int fd;
	pid_t process;
};

static bool watch(const struct marks *marks, int fd, struct connection *connection)
{
	return epoll_ctl(marks->ready_fd, EPOLL_CTL_ADD, fd,
			 &(struct epoll_event){ EPOLLIN, { .ptr = connection } }) == 0;
}

void marks_open(struct marks *marks, struct run *run, uid_t user)
{
	union pmuaudit_address address;

	*marks = (struct marks){
		.ready_fd = epoll_create1(EPOLL_CLOEXEC),
		.listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
		.user = user,
		.run = run,
	};
	snprintf(marks->id, sizeof(marks->id), "%d-%" PRIx64, getpid(), clock_ns());
	pmuaudit_address_of(&address, marks->id);
	if (marks->ready_fd >= 0 && marks->listener >= 0 &&
	    bind(marks->listener, &address.any, sizeof(address.local)) == 0 &&
	    listen(marks->listener, MOST_CONNECTIONS) == 0 && watch(marks, marks->listener, NULL))
		return;
	run_add_note(run, "No regions were counted, for want of a socket: %s.", strerror(errno));
	marks_close(marks);
}

static void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static void hang_up(struct connection *connection)
{
	if (connection->open)
		close(connection->fd);
	connection->open = false;
}

static void answer(struct connection *connection)
{
	if (send(connection->fd, "", 1, MSG_NOSIGNAL) != 1)
		hang_up(connection);
}

static void lose(struct marks *marks, const char *why)
{
	marks->lost = true;
	run_add_note(marks->run, "Some marks of regions were lost: %s.", why);
}

/* NULL if all are in use. */
static struct connection *free_connection(struct marks *marks)
{
	if (!marks->connections)
		marks->connections =
			pool_alloc(marks->run->pool, MOST_CONNECTIONS, sizeof(*marks->connections));
	for (size_t i = 0; i < MOST_CONNECTIONS; i++)
		if (!marks->connections[i].open)
			return &marks->connections[i];
	return NULL;
}

static void admit(struct marks *marks)
{
	int fd = accept4(marks->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
	struct connection *connection = free_connection(marks);
	struct ucred peer;

	if (fd < 0) {
		if (errno == EAGAIN || errno == ECONNABORTED)
			return;
		/* Or those in its queue would wait for ever. */
		lose(marks, strerror(errno));
		close_fd(&marks->listener);
	} else if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) }) <
			   0 ||
		   (peer.uid != 0 && peer.uid != geteuid() && peer.uid != marks->user)) {
		run_add_note(marks->run, "The regions of another user's process were ignored.");
		close(fd);
	} else if (!connection || !watch(marks, fd, connection)) {
		lose(marks, "too many threads and processes made them at once");
		close(fd);
	} else {
		*connection = (struct connection){ true, fd, peer.pid };
		answer(connection);
	}
}

static void receive(struct marks *marks, struct connection *connection)
{
	struct pmuaudit_mark sent;
	ssize_t length = recv(connection->fd, &sent, sizeof(sent), MSG_TRUNC);

	_Static_assert(sizeof(sent.name) == REGION_NAME_SIZE, "a name is copied whole");
	if (length <= 0) {
		hang_up(connection);
	} else if (length != sizeof(sent) ||
		   (sent.kind != PMUAUDIT_BEGIN && sent.kind != PMUAUDIT_END)) {
		lose(marks, "they are not those of this version's pmuaudit.h");
		hang_up(connection);
	} else if (!*sent.name || !memchr(sent.name, 0, sizeof(sent.name))) {
		run_add_note(marks->run, "A region was ignored: a name must have 1 to %d bytes.",
			     REGION_NAME_SIZE - 1);
		answer(connection);
	} else {
		struct mark *mark = &marks->at[marks->count];

		*mark = (struct mark){ sent.kind == PMUAUDIT_BEGIN, .lines = (double)sent.lines,
				       .process = connection->process, .thread = sent.thread.id };
		memcpy(mark->name, sent.name, sizeof(mark->name));
		marks->senders[marks->count++] = connection;
	}
}

void marks_receive(struct marks *marks)
{
	struct epoll_event events[MARK_BATCH];
	int count = marks->ready_fd < 0 ? 0 : epoll_wait(marks->ready_fd, events, MARK_BATCH, 0);

	marks->count = 0;
	for (int i = 0; i < count; i++) {
		if (events[i].data.ptr)
			receive(marks, events[i].data.ptr);
		else
			admit(marks);
	}
}

void marks_answer(struct marks *marks)
{
	for (size_t i = 0; i < marks->count; i++)
		answer(marks->senders[i]);
}

void marks_close(struct marks *marks)
{
	close_fd(&marks->listener);
	close_fd(&marks->ready_fd);
	for (size_t i = 0; marks->connections && i < MOST_CONNECTIONS; i++)
		hang_up(&marks->connections[i]);
	*marks->id = '\0';
}
