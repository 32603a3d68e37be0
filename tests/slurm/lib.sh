# shellcheck shell=bash
# Restarts the test that sources it in namespaces of its own, with a Slurm cluster n[1-5] on their
# loopback. No other cluster can be reached from there, and every daemon ends with the test.
if [[ -z ${IN_NAMESPACE:-} ]]; then
	unshare=(unshare --net --uts --pid --mount-proc --kill-child)
	if [[ $EUID -eq 0 ]] && type slurmctld slurmd munged ip &>/dev/null && "${unshare[@]}" true; then
		IN_NAMESPACE=1 exec "${unshare[@]}" bash "$0"
	fi
fi
source tests/lib.sh

give_up() {
	tail -qn 5 "$SCRATCH"/slurm/*.log 2>/dev/null | sed 's/^/# /' >&2
	skip_unless_ci "Slurm: $1"
	exit
}
[[ -n ${IN_NAMESPACE:-} ]] || give_up 'it needs root, namespaces, slurmctld, slurmd, munged and ip'

# Tries for 20 s.
eventually() {
	local until=$((SECONDS + 20))
	until "$@"; do
		((SECONDS < until)) || return
		sleep 0.1
	done
}

node_is() { [[ $(sinfo -hN -n "$1" -o %T | sort -u) == "$2" ]]; }

# start_slurm [SETTING...]
start_slurm() {
	local dir=$SCRATCH/slurm node

	unset "${!SLURM_@}"
	export SLURM_CONF=$dir/slurm.conf
	mkdir -p "$dir/state" && hostname localhost && ip link set lo up || return
	# Slurm's getaddrinfo() finds nothing while 127.0.0.1 is the only address.
	ip address add 127.0.0.2/8 dev lo || return
	head -c 128 /dev/urandom | install -m 600 /dev/stdin "$dir/munge.key"
	munged --force --{key-file="$dir/munge.key",socket="$dir/munge.socket"} \
		--{pid-file="$dir/munge.pid",log-file="$dir/munge.log",seed-file="$dir/munge.seed"} || return
	printf '%s\n' "$@" ClusterName=test 'SlurmctldHost=localhost(127.0.0.1)' SlurmctldPort=27820 \
		AuthInfo="socket=$dir/munge.socket" StateSaveLocation="$dir/state" \
		Slurmctld{PidFile="$dir/ctld.pid",LogFile="$dir/ctld.log"} \
		Slurmd{SpoolDir="$dir/%n",PidFile="$dir/%n.pid",LogFile="$dir/%n.log"} \
		ProctrackType=proctrack/pgid TaskPlugin=task/none MpiDefault=none MailProg=/bin/true \
		SelectType=select/cons_tres SlurmdParameters=config_overrides \
		SchedulerParameters=sched_min_interval=0,sched_interval=1 \
		'NodeName=n[1-5] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[27821-27825] CPUs=2' \
		'PartitionName=batch Nodes=n[1-4] Default=YES' 'PartitionName=new Nodes=n[4-5]' >"$SLURM_CONF"
	slurmctld -c && eventually scontrol ping || return
	for node in n{1..5}; do
		mkdir "$dir/$node" && slurmd -N "$node" || return
	done
	eventually node_is 'n[1-5]' idle
}
