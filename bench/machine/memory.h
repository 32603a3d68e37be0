/* Real memory, bound to a node and proved to be there. Its address is the buffer's `state`. */
#pragma once

#include "bench/machine/machine.h"

/* The native allocate(), verify() and release(). */
int memory_allocate(struct buffer *buffer, struct error *err);
int memory_verify(struct buffer *buffer, struct error *err);
void memory_release(struct buffer *buffer);

/* The 1 GiB pages that are free in the node's pool. */
size_t memory_gigantic_pages(unsigned node);
