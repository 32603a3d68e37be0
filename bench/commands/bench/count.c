/* Counting a shape, as the audit counts its own experiments. */
#include "bench/commands/audit.h"
#include "bench/commands/bench/modes.h"
#include "bench/commands/experiment_args.h"
#include "bench/commands/session_args.h"
#include "bench/judge/judge.h"
#include "bench/measure/shape.h"

int count_shapes(struct invocation *call, struct session *session, const struct shapes *shapes,
		 struct error *err)
{
	struct run *run = session->run;

	for_each (shape, shapes->experiments) {
		if (shape->prefetch && session->options.backend == BACKEND_PERF)
			return error_set(err, ERROR_USAGE,
					 "use --backend msr, or leave out --prefetch",
					 "perf cannot switch the prefetchers");
		if (shape_check_on(session, shape, err) < 0)
			return -1;
	}
	if (settings_from_args(&run->settings, call->args, err) < 0 ||
	    experiments_resolve_events(&shapes->experiments, session, call->args, EVENTS_JUDGED,
				       err) < 0 ||
	    experiments_save(call, &(struct experiment_file){ .experiments = shapes->experiments },
			     err) < 0)
		return -1;
	audit_measure(session, &shapes->experiments, PREFETCH_OFF, NULL);
	experiments_require_prefetch(run);
	if (session->usual_prefetch && !text_is(shapes->varied, "prefetch"))
		run->machine.prefetch = prefetch_state_names[session->prefetch];
	judge(run, &call->record->findings);
	return command_finish(call, err);
}
