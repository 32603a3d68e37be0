/* Host names as Slurm and pdsh fold them. */
#pragma once

#include "msr/base/pool.h"

/* "login,n[001-198,200]", in natural order, each name once. A name's last number is folded. */
const char *hostlist_fold(struct pool *pool, const char *const *names, size_t count);
