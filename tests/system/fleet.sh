#!/usr/bin/env bash
# `fleet` and the health check, on real Slurm. The nodes run the simulated audit.
source tests/slurm/lib.sh

top=$PWD
usr=$SCRATCH/usr
make -s install BUILD="${BUILD#"$PWD"/}" PREFIX="$usr" SYSCONFDIR="$usr/etc" STATEDIR="$usr/state" ||
	give_up 'make install failed'
mkdir -p "$usr/etc/default"
echo "export SLURM_CONF=$SCRATCH/slurm/slurm.conf" >"$usr/etc/default/pmuaudit"
start_slurm HealthCheckProgram="$usr/libexec/pmuaudit/slurm-health" HealthCheckInterval=1 Licenses=one >/dev/null ||
	give_up 'it does not start'
cd "$SCRATCH" || exit

# A node first does what its file in plan/ says. Its work directory is none of the fleet's.
mkdir plan
cat >node <<END
#!/bin/bash
cd "$SCRATCH" || exit
echo "\$SLURMD_NODENAME" >>started
[[ ! -e plan/\$SLURMD_NODENAME ]] || source "plan/\$SLURMD_NODENAME"
cd / && exec "$PMUAUDIT" "\$@"
END
chmod +x node
plan() {
	rm -f plan/* && : >started
	while (($#)); do echo "$2" >"plan/$1" && shift 2; done
}
started() { [[ $(sort started | xargs) == "$*" ]]; }
no_jobs() { [[ -z $(squeue -h) ]]; }
AUDIT=(-- run --simulate westmere-ep --only chase-local --repeat 1)
fleet() { run "$1" fleet --program "$SCRATCH/node" "${@:2}" "${AUDIT[@]}"; }
in_background() {
	env --default-signal "$PMUAUDIT" fleet --program "$SCRATCH/node" "$@" "${AUDIT[@]}" >"$OUT" 2>"$ERR" &
}
results() { json "[.fleet[] | if .state == \"recorded\" then .verdict else .state end] | join(\" \") == \"$1\""; }
# shellcheck disable=SC2016 # for the node's shell
faulty='set -- "$@" --fault scale:0x2e,0x41,1.2'

# One faulty and one down. The untested node's 3 must not hide the 1.
scontrol update NodeName=n4 State=DOWN Reason='<b>bad</b> | "DIMM" \ 3'
# shellcheck disable=SC2016
plan n1 'echo "$SLURM_CPUS_ON_NODE" >cpus; echo "Welcome to {n1}"' n2 "$faulty" n3 'set -- "$@" --backend perf'
fleet 1 --partition batch --dir first
says 'n2 fail msr chase-local: LLC_MISSES counts too many'
says 'n4 down Slurm has it as down: <b>bad</b> | "DIMM" \ 3'
says 'n1 pass msr n3 pass perf'
says 'Verdict: FAIL, n2 failed; could not test n4 (simulated)'
check 'records are named after the nodes' test "$(echo first/*)" = 'first/n1.json first/n2.json first/n3.json'
check 'a job may use every CPU' test "$(<cpus)" = 2

fleet 1 --partition batch --dir first -o first.json --quiet
check 'one line' test "$(cat "$OUT" "$ERR" | wc -l)" = 1
check 'no node was done twice' started n1 n2 n3
check 'the record fits the schema' /usr/bin/python3 -m jsonschema -i first.json "$top/results/record.schema.json"
run 0 report first.json --format html
says '&lt;b&gt;bad&lt;/b&gt;'
never_says '<b>bad'
run 0 report first.json --format prometheus
says 'pmuaudit_node_verdict{command="fleet",origin="simulated",node="n2",verdict="fail"} 1'
says 'node="n4",verdict="untested"} 1'
check 'promtool takes it' promtool check metrics <"$OUT"
run 0 report first.json --format json --anonymous
check 'anonymous names no node' bash -c "! grep -E '\bn[1-4]\b|DIMM' '$OUT'"

refuses "has the results of 'run --simulate westmere-ep" fleet --partition batch --dir first
refuses "among the nodes' records" fleet --nodes n1 --dir first -o first/n1.json "${AUDIT[@]}"
refuses 'Slurm has no node m[1-2]' fleet --nodes 'm[1-2]' --dir none
refuses 'in partition nowhere' fleet --partition nowhere --dir none
refuses 'give --nodes as in' fleet --nodes 'n[1-99999999]' --dir none

# A node outside the default partition, by this very program, from within another job's environment.
SLURM_JOB_ID=1 SLURM_LABELIO=1 SLURM_NTASKS=2 SINFO_PARTITION=batch run 0 fleet --nodes n5 --dir alone "${AUDIT[@]}"
says 'PASS, every node of 1 passed'

plan
run 0 fleet --nodes n1 --dir timed -- bench chase --size 16KiB
says 'n1 pass'
run 1 fleet --nodes 'n[1-2]' --dir trusted -- trust --simulate zen3 dTLB-loads
says 'n[1-2] fail'

# Words reach Slurm and the node as they are. A crashed node's empty record is done again.
# shellcheck disable=SC2016
plan n1 'printf "%s\n" "${@: -1}" >word; squeue -h -j "$SLURM_JOB_ID" -o "%a %l" >job; set -- "${@:1:$#-2}"'
mkdir words && touch words/n1.json
# shellcheck disable=SC2016
hostile='$(touch${IFS}hacked);`id`"%j'
run 3 fleet --program "$SCRATCH/node" --nodes "n1,$hostile,../up,--help" --dir words --account 'a;b' --time 7 \
	--format json "${AUDIT[@]}" --event-dir "$hostile"
json '[.fleet[].state] | sort == ["recorded", "refused", "refused", "refused"]'
check 'the word stayed a word' test "$(<word)" = "$hostile" -a ! -e hacked
check 'account and time were passed' test "$(<job)" = 'a;b 7:00'
check 'the empty record was kept' test -e words/n1.bad -a -s words/n1.json
fleet 3 --nodes 'n[1-2]' --dir reserved --reservation none
says 'n[1-2] refused Job submit/allocate failed: Requested reservation is invalid'
run 3 fleet --nodes 'n[1-2]' --dir absent --program /no/pmuaudit "${AUDIT[@]}"
says 'n[1-2] silent the node cannot start the program'

# Busy, silent, and cut off in the middle of its record.
scontrol update NodeName=n4 State=RESUME
kill -HUP "$(<slurm/n4.pid)" # it registers again
check 'n4 comes back' eventually node_is n4 idle
srun -w n1 sleep 60 2>/dev/null &
eventually node_is n1 mixed
plan n2 exit n3 "'$PMUAUDIT' \"\$@\" | head -n 20; kill -9 \$\$"
fleet 3 --partition batch --dir rows --wait 2 --format json
results 'busy silent silent pass'
json '.fleet[2].reason | test("Killed")'
check "another's job is left alone" node_is n1 mixed
scancel --nodelist n1

# Killed half-way, with one node done, one running and two to go.
plan n2 'until [[ -e go ]]; do sleep 0.1; done'
eventually no_jobs
in_background --partition batch --dir killed --jobs 1
eventually started n1 n2
first=$!
refuses "another 'pmuaudit fleet' is using" fleet --partition batch --dir killed "${AUDIT[@]}"
{ kill -9 $first && wait $first; } 2>/dev/null
in_background --partition batch --dir killed
eventually started n1 n2 n3 n4
touch go
wait $!
check 'the second call passes' test $? = 0
says 'n[1-4] pass msr'
check 'no node was done twice' started n1 n2 n3 n4

# Ctrl-C: the job has time to put registers back.
plan n2 'trap "sleep 0.3; touch restored; exit" TERM; touch waiting; sleep 60 & wait'
in_background --nodes 'n[1-3]' --dir stopped --jobs 1 --format json
eventually test -e waiting
kill -INT $!
wait $!
check 'an interrupted fleet could not test' test $? = 3
results 'pass cancelled cancelled'
check 'the job got SIGTERM' test -e restored
check 'no job is left' eventually no_jobs

# A site's limit needs an accounting database, so a wrapper refuses a second job in Slurm's words.
mkdir site
cat >site/salloc <<END
#!/bin/bash
flock --nonblock --conflict-exit-code 99 "$SCRATCH/slot" $(type -P salloc) "\$@"
[[ \$? -eq 99 ]] || exit 0
touch "$SCRATCH/limited"
echo 'salloc: error: QOSMaxSubmitJobPerUserLimit' >&2
echo 'salloc: error: Job submit/allocate failed: Job violates accounting/QOS policy (job submit limit, user'\''s size and/or time limits)' >&2
exit 1
END
chmod +x site/salloc
plan
PATH=$SCRATCH/site:$PATH fleet 0 --nodes 'n[1-3]' --dir limit
check 'the limit was met' test -e limited
check 'and each node done once' started n1 n2 n3

# One licence lets one job run at a time. A node that waits only for that is not busy.
printf '#!/bin/sh\nexec %s --licenses=one "$@"\n' "$(type -P salloc)" >site/salloc
plan n1 'sleep 4' n2 'sleep 4'
PATH=$SCRATCH/site:$PATH fleet 0 --nodes 'n[1-2]' --dir queued --wait 2

plan
eventually no_jobs
scontrol create reservation Reservation=accept Nodes=n5 Users=root StartTime=now Duration=10 Flags=maint >/dev/null
fleet 0 --partition new --nodes n5 --dir accepted --reservation accept
scontrol delete Reservation=accept

# The timer's script leaves a node with a job alone.
configure() { echo "PMUAUDIT_OPTIONS='${AUDIT[*]:2} $*' PMUAUDIT_METRICS_DIR=$SCRATCH" >>"$usr/etc/default/pmuaudit"; }
periodic() {
	SLURMD_NODENAME=n1 "$usr/libexec/pmuaudit/periodic" >"$OUT"
	check "the periodic audit exits $1" test $? = "$1"
}
configure
srun -w n1 sleep 60 2>/dev/null &
eventually node_is n1 mixed
periodic 3
says 'a Slurm job runs here'
scancel --nodelist n1
eventually no_jobs

# slurmd runs the health check. All nodes share the one stored verdict.
periodic 0
SLURMD_NODENAME=n1 "$usr/libexec/pmuaudit/slurm-health"
check 'a pass drains nothing' node_is n1 idle
scontrol update NodeName=n5 State=DRAIN Reason=fan
configure --fault scale:0x2e,0x41,1.2
periodic 1
check 'a failure drains the nodes' eventually node_is 'n[1-4]' drained
check 'with its reason' grep -q '^pmuaudit: FAIL.*LLC_MISSES counts too many' <(sinfo -hN -n n1 -o %E)
SLURMD_NODENAME=n5 "$usr/libexec/pmuaudit/slurm-health"
check "an administrator's reason stays" test "$(sinfo -hN -n n5 -o %E)" = fan
