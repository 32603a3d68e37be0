/* Naming many machines. Names are folded only here, so that --anonymous finds each in a record. */
#pragma once

#include "bench/model/comparison.h"
#include "bench/record/record.h"

/* "n[001-198]": by their hosts where those tell the records apart, or else by their files. */
const char *machines_folded(struct pool *pool, const struct record *record, struct names files,
			    struct names hosts);

/* "2 x Xeon X5650, profile westmere-ep, 2 NUMA nodes". */
const char *machines_kind(struct pool *pool, const struct machine_facts *machine);
