#!/usr/bin/env bash
# The order of the layers, who may use jansson, and that no files call each other in a circle.
# shellcheck source=tests/lib.sh
. tests/lib.sh

# Succeeds if the pattern is nowhere. An error of grep's own is a failure too.
nowhere() {
	grep -rnE --include='*.[chS]' "$@"
	[[ $? -eq 1 ]]
}
includes_of() { echo "^[[:space:]]*#[[:space:]]*include[[:space:]]*[\"<]($1)"; }

check 'the pattern does find includes' grep -rqE "$(includes_of pmu/)" bench
check 'no include climbs out of its directory' nowhere "$(includes_of '\.\.')" msr pmu bench

layers=(msr pmu bench/{model,experiments,kernels,machine,measure,judge,record,import,report,commands,cli})
check 'every folder of bench/ is a layer' diff <(ls -d bench/*) <(printf '%s\n' "${layers[@]:2}" | sort)
for ((i = 0; i + 1 < ${#layers[@]}; i++)); do
	later=$(printf '%s/|' "${layers[@]:i+1}")
	check "${layers[i]} includes no later layer" nowhere "$(includes_of "${later%|}")" "${layers[i]}"
done
check 'msr sees no profile' nowhere "$(includes_of profiles.inc)" msr
check 'pmu does not include the simulator' nowhere "$(includes_of msr/sim/)" pmu
check 'the judge includes no machine' nowhere "$(includes_of 'bench/(machine|measure)/')" bench/judge
for command in bench/commands/*/; do
	others=$(printf '%s\n' bench/commands/*/ | grep -vxF "$command" | paste -sd'|')
	check "$command includes no other command" nowhere "$(includes_of "$others")" "$command"
done

check 'in bench/, jansson serves only the codec and the importers of JSON' \
	nowhere --exclude-dir=record --exclude=papi.c --exclude=perf_metrics.c 'jansson|json_t' bench

# Pairs of object files: one calls, or refers to, what the other defines.
calls() {
	(cd "$BUILD/obj" && find "$OLDPWD"/{msr,pmu,bench} -name '*.c' -printf '%H/%P.o\n' |
		sed "s,^$OLDPWD/,," | xargs nm -A -P -g) |
		awk '$3 == "U" { uses[$1, $2] } $3 != "U" { home[$2] = $1 } END {
			for (use in uses) { split(use, part, SUBSEP); if (part[2] in home) print part[1], home[part[2]] } }'
}
calls >"$SCRATCH/calls"
check 'the calls were found' grep -q '^bench/judge/judge.c.o: bench/model/findings.c.o:$' "$SCRATCH/calls"
check 'no files call each other in a circle' bash -c 'tsort >/dev/null' <"$SCRATCH/calls"

check 'no C in the middle of bench/ tests an experiment by its name' \
	nowhere '"(chase|stream|request)-' bench/{model,measure,judge/audit,judge/sweep}
check 'the simulator knows no experiment' nowhere '"(chase|stream)-' msr
check 'libraries neither print nor exit' \
	nowhere --exclude-dir=cli '(^|[^_[:alnum:]])(printf|puts|perror|exit)\([^)]|\bstderr\b' msr pmu bench
