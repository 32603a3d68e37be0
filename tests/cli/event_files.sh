#!/usr/bin/env bash
# Files that users bring: Intel's event lists, and profiles.
# shellcheck source=tests/lib.sh
source tests/lib.sh

dir=$SCRATCH/perfmon
list=$dir/X/core.json
mkdir -p "$dir/X"

# Made-up events, in the layout of intel/perfmon.
fresh() {
	cat >"$dir/mapfile.csv" <<'EOF'
Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name
GenuineIntel-6-55-[56789ABCDEF],V1,/X/absent.json,core,,,
GenuineIntel-6-55-[01234],V1,/X/core.json,core,,,
GenuineIntel-6-55-[01234],V1,/X/uncore.json,uncore,,,
GenuineIntel-6-57,V1,/X/core.json,core,,,
GenuineIntel-6-97,V1,/X/absent.json,hybridcore,0x20,0x000001,Atom
GenuineIntel-6-97,V1,/X/core.json,hybridcore,0x40,0x000001,Core
EOF
	cat >"$list" <<'EOF'
{"Events": [
 {"EventName": "WIDGETS.STUCK", "EventCode": "0x48", "UMask": "0x02", "CounterMask": "10", "Invert": "1",
  "Counter": "0,2", "Errata": "XY1, XY2", "PublicDescription": "Stuck \u001b[2Jwidgets."},
 {"EventName": "MEM_LOAD_RETIRED.L3_MISS", "EventCode": "0xD1", "UMask": "0x21"},
 {"EventName": "L2_RQSTS.MISS", "EventCode": "0x24", "UMask": "0x3e"},
 {"EventName": "OCR.WIDE", "EventCode": "0xB7, 0xBB", "UMask": "0x01", "MSRIndex": "0x1a6,0x1a7", "MSRValue": "0x10070"}
]}
EOF
	cat >"$dir/X/uncore.json" <<'EOF'
[{"EventName": "UNC_Q_FLITS", "Unit": "QPI LL", "EventCode": "0x2", "UMask": "0x8", "ExtSel": "1"}]
EOF
}
skylake=(events --profile skylake-sp --event-dir "$dir")

fresh
run 0 "${skylake[@]}" widgets.stuck --format json
json '.events[0] | .source == "intel" and .cmask == "0xa" and .invert and .counters == [0, 2] and [.errata[].id] == ["XY1", "XY2"]'
cp "$OUT" "$SCRATCH/clean"
run 0 "${skylake[@]}" widgets.stuck
never_says $'\033'
run 0 "${skylake[@]}" unc_q_flits --format json
json '.events[0].perf == "uncore_qpi/event=0x102,umask=0x08/"'
PMUAUDIT_EVENT_DIR=$dir run 0 events --profile skylake-sp widget
says WIDGETS.STUCK

# The profile comes before Intel's list, and that before libpfm4.
run 0 "${skylake[@]}" --conflicts --format json
json '[.events[] | select(.offcore == null) | [.source, .umask, .conflicts[0].source]] ==
	[["profile", "0x20", "intel"], ["intel", "0x3e", "libpfm4"]]'

# A mask beyond the valid one is shown as listed, and refused for counting.
run 0 events --profile knights-landing --event-dir "$dir" OCR.WIDE --format json
json '.events[0] | .offcore == "0x10070" and (.uncountable | test("valid mask")) and .wrmsr == null'
refuses 'valid mask' run --simulate knights-landing --event-dir "$dir" -e OCR.WIDE

echo '{"format": 1, "extends": "architectural", "name": "hybrid", "description": "P-cores",
	"cpus": [{"family": "0x6", "models": ["0x97"]}]}' >"$SCRATCH/hybrid.json"
run 0 events --profile "$SCRATCH/hybrid.json" --event-dir "$dir" widget
says WIDGETS.STUCK
run 0 events --profile core2 --event-dir "$dir"
says 'mapfile.csv names no such list'

# As Windows and spreadsheets save them.
sed -i 's/[^,]\+/"&"/g' "$dir/mapfile.csv"
sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' "$dir/mapfile.csv" "$list"
run 0 "${skylake[@]}" widgets.stuck --format json
check 'a BOM, CRLF and quotes change nothing' cmp "$OUT" "$SCRATCH/clean"

damaged() {
	local message=$1
	shift
	fresh
	"$@"
	refuses "$message" "${skylake[@]}"
}
put() { echo "$2" >"$1"; }
to_utf16() { iconv -f UTF-8 -t UTF-16 -o "$1.new" "$1" && mv "$1.new" "$1"; }

damaged 'core.json: No such file' rm "$list"
damaged 'core.json is truncated' truncate -s 200 "$list"
damaged 'core.json is truncated' truncate -s 0 "$list"
damaged 'core.json is larger than the limit of 16 MiB' truncate -s 1G "$list"
damaged 'UTF-16 or binary' to_utf16 "$list"
damaged 'core.json, line 1, column 1' put "$list" '<html>Not Found</html>'
damaged 'has no "Events"' put "$list" '{"Metrics": []}'
damaged 'event 1 (unnamed) has a missing or bad EventName' put "$list" '[7]'
damaged 'event 1 (WIDGETS.STUCK) has a missing or bad UMask' sed -i 's/"0x02"/"0x102"/' "$list"
damaged 'bad CounterMask' sed -i 's/"10"/10/' "$list"
damaged 'bad Counter' sed -i 's/"0,2"/"0-2"/' "$list"
damaged 'mapfile.csv: No such file' rm "$dir/mapfile.csv"
damaged 'mapfile.csv is truncated' truncate -s 110 "$dir/mapfile.csv"
damaged 'names no CPU' sed -i 1q "$dir/mapfile.csv"
damaged 'mapfile.csv is larger than the limit' truncate -s 2M "$dir/mapfile.csv"
damaged "does not begin with Intel's header" sed -i 's/,/;/g' "$dir/mapfile.csv"
fresh
refuses 'absent.json: No such file' events --profile cascade-lake --event-dir "$dir"
refuses 'checkout of intel/perfmon' events --profile zen3 --roles --event-dir "$SCRATCH/nowhere"

# The profile that docs/profiles.md adds.
profile=$SCRATCH/bartlett-lake.json
awk '/^```/ { inside = /json/ && !done; done += inside; next } inside' docs/profiles.md >"$profile"
run 0 events --profile "$profile" --roles --format json
json '.profile == "bartlett-lake" and any(.events[]; .role == "read.local_dram") and all(.events[]; .role | test("remote") | not)'
cp "$OUT" "$SCRATCH/clean"
sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' "$profile"
run 0 events --profile "$profile" --roles --format json
check 'a profile with a BOM and CRLF is the same' cmp "$OUT" "$SCRATCH/clean"
sed -i 's/"format": 1,/& "format": 1,/' "$profile"
refuses 'line 2, column' events --profile "$profile"
complains 'duplicate'
truncate -s 10 "$profile"
refuses 'is truncated' events --profile "$profile"
truncate -s 2M "$profile"
refuses 'larger than the limit of 1 MiB' events --profile "$profile"
refuses 'No such file' events --profile ./absent.json
refuses 'Is a directory' events --profile "$SCRATCH"
