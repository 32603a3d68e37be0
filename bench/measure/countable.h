/* Events that a counter would accept, and then leave at a zero that means nothing. */
#pragma once

#include "bench/measure/session.h"

/* COUNTED if the session's machine and backend can count the event; or else its count's status. */
enum count_status session_can_count(const struct session *session, const struct pmu_event *event);
