/* Registers outlive the process, so no signal may end it before they are back. */
#pragma once

/*
 * From now on, every catchable signal that would end or suspend the process restores first, and
 * then takes its usual course. A signal that is ignored, or has a handler, is left as it is.
 */
void signals_restore_on_death(void);

/* Unless alarm(0) comes first, restores after that time and exits 3. */
void signals_end_after(unsigned seconds);
