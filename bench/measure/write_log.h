/* Evidence for the record: each distinct value that was written to each register. */
#pragma once

#include "bench/model/run.h"
#include "msr/cpuid.h"
#include "msr/msr.h"

/*
 * Makes *device log its writes. Its hooks stay async-signal-safe, and closing it closes the device
 * behind it.
 */
void write_log_attach(struct msr *device);

/* Sets the run's registers, from a device that write_log_attach() made. */
void write_log_report(const struct msr *device, struct cpuid cpuid, struct run *run);
