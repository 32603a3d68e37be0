/* A record that can be published. */
#pragma once

#include "bench/record/record.h"

/*
 * A copy without the host's name wherever it stands as a word, or the user's. Files, which are
 * often named after hosts, get numbers instead, and a counted command loses its directories.
 * The original loses the keys that this version does not know: two documents would double the
 * memory.
 */
struct record *record_anonymous(struct record *record, struct error *err);
