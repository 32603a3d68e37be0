#!/usr/bin/env bash
# The installed timer and health check, and the metrics as a real node_exporter reads them.
if [[ -z ${IN_NAMESPACE:-} ]]; then
	unshare=(unshare --map-root-user --net --pid --mount-proc --kill-child)
	[[ $EUID -ne 0 ]] || unset 'unshare[1]'
	if type promtool prometheus-node-exporter curl ip systemd-analyze &>/dev/null && "${unshare[@]}" true; then
		IN_NAMESPACE=1 exec "${unshare[@]}" bash "$0"
	fi
fi
source tests/lib.sh
if [[ -z ${IN_NAMESPACE:-} ]]; then
	skip_unless_ci 'monitoring needs namespaces, promtool, node_exporter, curl, ip and systemd-analyze'
	exit
fi

usr=$SCRATCH/usr metrics=$SCRATCH/metrics
mkdir -p "$usr/etc/default" "$metrics"
check 'make install' make -s install BUILD="${BUILD#"$PWD"/}" PREFIX="$usr" SYSCONFDIR="$usr/etc" STATEDIR="$usr/state"
check 'no directory is left to fill in' test -z "$(grep -rE '@[A-Z]+DIR@' "$usr"/{lib,libexec,share/pmuaudit})"
check 'systemd takes the units' test -z "$(systemd-analyze verify --man=no "$usr"/lib/systemd/system/* 2>&1 | grep pmuaudit)"

# An empty configuration keeps squeue from looking for a cluster.
touch "$SCRATCH/slurm.conf"
export SLURM_CONF=$SCRATCH/slurm.conf
service=$(sed -n 's/^ExecStart=//p' "$usr/lib/systemd/system/pmuaudit.service")
nhc=$(sed -n 's/^\* || check_cmd_status -t 5 -r 0 //p' "$usr/share/pmuaudit/nhc.conf")
periodic() {
	echo "PMUAUDIT_OPTIONS='--simulate westmere-ep --only chase-l* ${*:2}' PMUAUDIT_METRICS_DIR=$metrics" >"$usr/etc/default/pmuaudit"
	"$service" >"$OUT" 2>"$ERR"
	check "the service exits $1" test $? = "$1"
}
health() {
	"$nhc" >"$OUT"
	check "the health check exits $1" test $? = "$1"
}

ip link set lo up
prometheus-node-exporter --web.listen-address=127.0.0.1:9100 --collector.disable-defaults \
	--collector.textfile --collector.textfile.directory="$metrics" 2>"$SCRATCH/exporter.log" &
scrape() {
	curl --silent --noproxy '*' --retry 10 --retry-connrefused --retry-delay 1 127.0.0.1:9100/metrics >"$OUT"
	says 'node_textfile_scrape_error 0'
	check 'node_exporter drops nothing' lacks "$SCRATCH/exporter.log" level=error
}

health 0
periodic 0
health 0
scrape
says 'pmuaudit_verdict{command="run",origin="simulated",verdict="pass"} 1'
says 'pmuaudit_check_deviation_ratio{check="chase-local",command="run",origin="simulated"} 0 '

periodic 1 --fault scale:0x2e,0x41,0.8
health 1
says 'FAIL, a count contradicts its claim (simulated): chase-local'
scrape
says 'pmuaudit_check_result{check="chase-local",command="run",origin="simulated",result="fail"} 1'
check 'the deviation is the fault' grep -qE 'deviation_ratio\{check="chase-local".*\} -0\.(199|200|2$)' "$OUT"

# What could not test neither clears a failure nor is one.
periodic 3 --fault steal
health 1
periodic 2 --no-such-option
health 1
periodic 0
periodic 3 --fault steal
health 0
: >"$usr/state/verdict.json"
health 0

# Any text stays a label, and names that print alike give no series twice.
run 0 run --simulate westmere-ep --only 'chase-l*' --format json
jq '.command = "a\"b" | .date = "2001-09-09T01:46:40Z" | .machine.profile = "x\\\"} 1\nup 1" |
	.findings[0].experiment = "c\u0001" | .findings[1].experiment = "c\u0002" |
	.experiments[].name = "}"' "$OUT" >"$SCRATCH/odd.json"
run 0 report "$SCRATCH/odd.json" -o "$metrics/odd.prom"
run 0 bench chase --size 16KiB -o "$metrics/bench.prom"
run 1 trust --simulate zen3 dTLB-loads cache-misses -o "$metrics/trust.prom"
for file in "$metrics"/*.prom; do
	check "promtool takes ${file##*/}" promtool check metrics <"$file"
done
scrape
says 'profile="x\\\"} 1?up 1"'
says 'pmuaudit_last_run_timestamp_seconds{command="a\"b",origin="simulated"} 1e+09'
never_says 'pmuaudit_verdict{command="bench"'
check 'trust rates each name' grep -qE '^pmuaudit_trust_status.*name="dTLB-loads".*status="wrong",tool="perf"} 1' "$OUT"
