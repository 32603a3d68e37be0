/* A profile from what a sweep observed. */
#pragma once

#include "bench/suite/lab.h"

/*
 * The lab's profile, corrected by the sweep in its record, as a new document that is known to load.
 * What had to be left out is in its "lost", and in the record's notes. NULL after an error.
 */
json_t *rebuild_profile(struct lab *lab, struct error *err);
