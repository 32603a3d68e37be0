/* A record that can be published. */
#pragma once

#include "bench/record/record.h"

/*
 * Takes out the host's name wherever it stands as a word, and the user's. Files, which are often
 * named after hosts, get numbers instead, and a counted command loses its directories.
 */
void record_anonymise(json_t *record);
