#!/usr/bin/env bash
# run --list --topology: the plan for another machine.
# shellcheck source=tests/lib.sh
. tests/lib.sh

CORES='l2:4(size=1MiB) l1:1(size=32KiB) core:1 pu:1'
NODE='[numa(memory=16GiB)]'
L3='l3:1(size=32MiB)'

plan() { run 0 run --list --format json --topology "$1" "${@:2}"; }
row() { json ".experiments[] | select(.name == \"$1\") | $2"; }
runs() { row "$1" "[.cpu, .node, .holders] == $2 and .skipped == null"; }
cannot() { row "$1" '.skipped != null and .cpu == null and .bytes == null'; }

# Elements of hwloc's XML, for what a synthetic string cannot say.
sets() { echo "cpuset=\"$1\" complete_cpuset=\"$1\" nodeset=\"$2\" complete_nodeset=\"$2\""; }
object() { echo "<object type=\"$1\" $(sets "$2" "$3") $4>${*:5}</object>"; }
node() { object NUMANode "$2" "0x$((1 << $1))" "os_index=\"$1\" local_memory=\"$((16 << 30))\""; }
cache() { object "L$1Cache" "$2" 0x1 "depth=\"$1\" cache_size=\"$(($3 << 10))\"" "${@:4}"; }
core() {
	local cpu=0x$((1 << $1))
	cache 1 "$cpu" 32 "$(object Core "$cpu" 0x1 '' "$(object PU "$cpu" 0x1 "os_index=\"$1\"")")"
}
# machine ALLOWED_NODES OBJECT...: four CPUs.
machine() {
	echo '<?xml version="1.0" encoding="UTF-8"?>'
	echo '<topology version="2.0">'
	object Machine 0xf 0x3 "allowed_cpuset=\"0xf\" allowed_nodeset=\"$1\"" "${@:2}"
	echo '</topology>'
} >"$SCRATCH/machine.xml"
XML=$SCRATCH/machine.xml
OWN_L2S=$(for i in 0 1 2 3; do cache 2 "0x$((1 << i))" 1024 "$(core "$i")"; done)

plan "pack:2 $NODE $L3 $CORES" --profile broadwell-ep
json '.machine.counters == 4 and .machine.packages == 2'
runs chase-local '[1, 0, []]'
runs chase-remote '[1, 1, []]'
runs chase-peer-dirty '[1, 0, [3]]'
runs chase-remote-shared '[1, 0, [7, 6]]'
row chase-peer-dirty '.bytes == 524288'
cannot chase-other-node
cannot chase-near-clean
echo "pack:2 $NODE $L3 $CORES" >"$SCRATCH/synthetic"
run 0 run --list --topology "$SCRATCH/synthetic" --profile zen3 --cpu 2
says 'experiment cpu node holders bytes'
says 'chase-remote-clean 2 1 7 512 KiB'
run 0 run --list --simulate westmere-ep --format json
row chase-remote '.cpu != null and .node == 1 and .bytes > 0'

# Another CCX of the reader's node comes before another node's. A cluster has part of one L3.
plan "pack:1 group:2 $NODE l3:2(size=32MiB) $CORES" --profile zen5
runs chase-near-clean '[1, 0, [7]]'
runs chase-other-node '[1, 1, []]'
plan "pack:1 $L3 group:2 $NODE $CORES" --profile sapphire-rapids
runs chase-near-dirty '[1, 0, [7]]'
runs chase-peer-dirty '[1, 0, [3]]'

# Intel's dies are remote, and AMD's are not.
plan "pack:1 die:2 $NODE $L3 $CORES" --profile cascade-lake
runs chase-remote '[1, 1, []]'
runs chase-remote-dirty '[1, 0, [7]]'
cannot chase-other-node
plan "pack:1 die:2 $NODE $L3 $CORES" --profile zen4
cannot chase-remote

# Every distance, also where a node spans packages.
plan "pack:4 $NODE $L3 $CORES" --profile skylake-sp --only chase-remote
json '[.experiments[].node] == [1, 2, 3]'
plan "group:2 $NODE pack:2 $L3 $CORES" --profile core2 --only chase-remote
json '[.experiments[].node] == [1]'

# Memory without CPUs is tested, or named.
plan "pack:2 $NODE $NODE $L3 $CORES" --profile sapphire-rapids
runs chase-remote '[1, 2, []]'
json '.notes[0] | test("untested: node 1, 3")'
plan "pack:1 group:2 $NODE [numa(memory=8GiB)] $CORES" --profile knights-landing --cpu 5
runs chase-other-node '[5, 3, []]'
cannot chase-llc
machine 0x3 "$(object Package 0xf 0x1 '' "$(node 0 0xf)" "$OWN_L2S")" \
	"$(object Group 0x0 0x2 '' "$(node 1 0x0)")"
plan "$XML" --profile knights-landing
json '.machine.mcdram == "flat" and .notes == []'
runs chase-other-node '[1, 1, []]'

# Memory mode; and a cpuset without the reader's own node.
machine 0x3 "$(object Package 0xf 0x1 '' \
	"$(object MemCache 0xf 0x1 'cache_size="1073741824" depth="1"' "$(node 0 0xf)")" "$OWN_L2S")"
run 0 run --list --topology "$XML" --profile cascade-lake
says 'in memory mode'
machine 0x2 "$(object Package 0xf 0x1 '' "$(node 0 0xf)" "$(cache 3 0xf 32768 "$OWN_L2S")")" \
	"$(object Group 0x0 0x2 '' "$(node 1 0x0)")"
plan "$XML"
runs chase-llc '[1, 1, []]'
runs chase-peer-clean '[1, 1, [3]]'
cannot chase-local

# A hybrid whose E-cores come first and last: a P-core reads, and the set is half the holder's L2.
machine 0x1 "$(object Package 0xf 0x1 '' "$(node 0 0xf)" "$(cache 3 0xf 32768 \
	"$(cache 2 0xb 512 "$(core 0)" "$(core 1)" "$(core 3)")" "$(cache 2 0x4 2048 "$(core 2)")")")"
plan "$XML" --profile architectural
runs chase-peer-clean '[2, 0, [3]]'
row chase-peer-clean '.bytes == 262144'
sed -i 's/version="2.0"/version="3.0"/' "$XML"
plan "$XML"

refuses 'add --list' run --topology "$XML"
refuses 'each name a machine' run --list --topology "$XML" --simulate zen3
refuses 'does not exist' run --list --topology "$XML" --cpu 4
bad() { refuses "$1" run --list --topology "${2:-$SCRATCH/bad}"; }
bad 'No such file' "$SCRATCH/absent.xml"
bad 'Is a directory' "$SCRATCH"
bad 'larger than 32 MiB' /dev/zero
bad 'not text' "$PMUAUDIT"
bad 'empty' /dev/null
bad 'does not accept' 'pack:2 nonsense:3'
bad 'more than 8192 CPUs' 'pack:1000 core:1000 pu:1000'
bad 'numbered below 8192' 'core:2 pu:1(indexes=0,100000)'
head -c 900 "$XML" >"$SCRATCH/bad"
bad 'cut short'
sed 's/ complete_[a-z]*="[^"]*"//g' "$XML" >"$SCRATCH/bad"
bad 'cannot read the topology'

MACHINES=${PMUAUDIT_MACHINES:-../shared/machines}
if [[ ! -d $MACHINES ]]; then
	skip 'no topologies of real machines'
	exit
fi
plan "$MACHINES/broadwell-2s-smt-off.xml"
json '.machine | .profile == "broadwell-ep" and .packages == 2 and .counters == 4'
plan "$MACHINES/cascade-lake-ap-4die.xml" --only chase-remote
json '[.experiments[].node] == [1, 2, 3]'
plan "$MACHINES/cascade-lake-snc2-memory-mode.xml"
runs chase-other-node '[1, 3, []]'
runs chase-peer-clean '[1, 1, [77]]'
json '.notes[0] | test("memory mode")'
plan "$MACHINES/naples-2s.xml"
json '.machine.profile == "zen"'
runs chase-peer-clean '[1, 0, [50]]'
runs chase-other-node '[1, 1, []]'
runs chase-remote '[1, 4, []]'
plan "$MACHINES/trento-1s-nps4.xml"
json '.machine.profile == "zen3"'
runs chase-near-clean '[1, 0, [79]]'
cannot chase-remote
plan "$MACHINES/turin-2s-nps4.xml"
json '.machine | .profile == "zen5" and .cpus == 256'
runs chase-near-dirty '[1, 0, [143]]'
plan "$MACHINES/knl-snc4-flat.xml"
runs chase-other-node '[1, 4, []]'
cannot chase-llc
plan "$MACHINES/raptor-lake-hybrid.xml"
json '.machine.profile == "alder-lake"'
row chase-peer-clean@E-core '.cpu == 12 and .holders == [19]'
row chase-peer-clean '.cpu < 12 and .holders == [19] and .bytes == 1048576'
plan "$MACHINES/opteron-cpuset-remote-mems.xml"
runs chase-llc '[1, 2, []]'
cannot chase-local
