/* A rack's records: parsing them is nearly all the work of comparing them. */
#include <pthread.h>
#include <sched.h>

#include "bench/record/arena.h"
#include "bench/record/load.h"

enum {
	MOST_THREADS = 4, /* each holds a whole record */
	FILES_PER_THREAD = 8,
};

struct queue {
	char *const *paths;
	size_t count, taken, visited;
	record_visitor *visit;
	void *context;
	int status;
	struct error *err;
	pthread_mutex_t lock;
	pthread_cond_t advanced;
};

static void drop(struct record *record)
{
	if (record)
		record->loaded = NULL; /* it is in the arena, so there is no need to walk it */
	record_free(record);
	arena_clear();
}

static void *work(void *argument)
{
	struct queue *queue = argument;
	struct record *record = NULL;
	struct error err;

	arena_open();
	pthread_mutex_lock(&queue->lock);
	while (queue->status == 0 && queue->taken < queue->count) {
		size_t index = queue->taken++;

		pthread_mutex_unlock(&queue->lock);
		drop(record);
		record = record_load(queue->paths[index], &err);
		pthread_mutex_lock(&queue->lock);
		while (queue->visited < index)
			pthread_cond_wait(&queue->advanced, &queue->lock);
		if (queue->status == 0 && (!record || queue->visit(record, queue->paths[index],
								   queue->context, &err) < 0)) {
			queue->status = -1;
			*queue->err = err;
		}
		queue->visited++;
		pthread_cond_broadcast(&queue->advanced);
	}
	pthread_mutex_unlock(&queue->lock);
	drop(record);
	arena_close();
	return NULL;
}

int record_load_each(char *const *paths, size_t count, record_visitor *visit, void *context,
		     struct error *err)
{
	struct queue queue = {
		.paths = paths,
		.count = count,
		.visit = visit,
		.context = context,
		.err = err,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.advanced = PTHREAD_COND_INITIALIZER,
	};
	pthread_t threads[MOST_THREADS];
	cpu_set_t cpus;
	size_t allowed = sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
	size_t wanted = MIN(MIN(allowed, MOST_THREADS), count / FILES_PER_THREAD), started = 0;

	while (started + 1 < wanted && pthread_create(&threads[started], NULL, work, &queue) == 0)
		started++;
	work(&queue);
	while (started > 0)
		pthread_join(threads[--started], NULL);
	return queue.status;
}
