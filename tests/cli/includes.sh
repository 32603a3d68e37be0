#!/usr/bin/env bash
# Includes point one way, bench -> pmu -> msr, and only the command line prints errors or exits.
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
check 'msr includes neither pmu nor bench' nowhere "$(includes_of 'pmu/|bench/|profiles.inc')" msr
check 'pmu does not include bench' nowhere "$(includes_of bench/)" pmu
check 'pmu does not include the simulator' nowhere "$(includes_of msr/sim/)" pmu
check 'nothing includes the command line' nowhere --exclude-dir=cli "$(includes_of bench/cli/)" bench
check 'verdicts include no machine' nowhere "$(includes_of 'bench/(machine|suite)/')" bench/verdict
check 'importers include no verdict' nowhere "$(includes_of 'bench/(verdict|report|suite)/')" bench/record/import
check 'readers know no record' nowhere --exclude='counts.[ch]' --exclude=papi.c \
	"$(includes_of 'jansson|bench/record/record')" bench/record/import
check 'the simulator knows no experiment' nowhere '"(chase|stream)-' msr
check 'libraries neither print nor exit' \
	nowhere --exclude-dir=cli '(^|[^_[:alnum:]])(printf|puts|perror|exit)\([^)]|\bstderr\b' msr pmu bench
