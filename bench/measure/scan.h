/* Events that no list has to name. */
#pragma once

#include "bench/measure/events.h"

/*
 * After preflight(): appends the profile's core events, and then every other code that can be
 * counted, with no unit mask and with each single bit, named as perf names raw events.
 */
void events_scan(struct event_list *list, const struct session *session);
