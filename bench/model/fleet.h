/* What became of each node that `fleet` was asked to test. */
#pragma once

#include "bench/model/findings.h"

enum node_state {
	NODE_RECORDED, /* any other state is why there is no record */
	NODE_DOWN,
	NODE_BUSY,
	NODE_REFUSED,
	NODE_TIMED_OUT,
	NODE_SILENT,
	NODE_CANCELLED,
	NODE_UNUSABLE, /* its record cannot be saved, or is of another kind */
};

extern const char *const node_state_names[];

struct fleet_node {
	const char *name;
	enum node_state state;
	enum verdict verdict; /* its own, unless the comparison with its peers gives a worse one */
	const char *backend;  /* may be NULL */
	const char *reason;   /* why it did not pass; may be NULL */
};
