#!/usr/bin/env bash
# Where results go: never over an input or another output, and in the format that the name implies.
# shellcheck source=tests/lib.sh
. tests/lib.sh
mkdir -p "$SCRATCH"/files/{sub,bin,perfmon/WSM}
cp results/simulated/run-westmere-ep.json "$SCRATCH/files/b.json"
cp pmu/profiles/nehalem.json "$SCRATCH/files/p.json"
cd "$SCRATCH/files" || exit

cp b.json a.json
echo 'LLC_MISSES 1000' >c.txt
printf '#!/bin/sh\ntouch ran\n' >bin/app
chmod +x bin/app
ln -s b.json soft
ln b.json hard
ln -s . here
ln -s sub/new dangling
printf 'Family-model,Version,Filename,EventType\nGenuineIntel-6-2C,V1,/WSM/core.json,core\n' \
	>perfmon/mapfile.csv
echo '[]' >perfmon/WSM/core.json
state() { find . -type f -exec cksum {} + | sort; }
before=$(state)
audit=(run --simulate westmere-ep --only chase-local)
sweep=(sweep --simulate nehalem)
reads='which this command reads'

for spelling in b.json ./b.json "$PWD/b.json" sub/../b.json here/b.json soft hard; do
	refuses "$reads" report b.json -o "$spelling"
done
refuses "$reads" report soft -o b.json
refuses "$reads" report absent.json -o here/absent.json
refuses "$reads" explain c.txt -o c.txt
refuses "$reads" compare a.json b.json -o a.json
refuses "$reads" compare a.json b.json -o b.json
refuses "$reads" "${audit[@]}" --baseline b.json -o b.json
refuses "$reads" "${audit[@]}" --profile p.json -o p.json
refuses "$reads" "${sweep[@]}" --profile p.json --emit-profile p.json
refuses "$reads" run --list --profile nehalem --topology c.txt -o c.txt
refuses "$reads" decode 0x1001 --profile westmere,p.json -o p.json
refuses "$reads" events --profile westmere-ep --event-dir perfmon -o perfmon/WSM/core.json
PMUAUDIT_EVENT_DIR=perfmon refuses "$reads" explain c.txt -o perfmon/mapfile.csv
# shellcheck disable=SC2094
{
	refuses 'would overwrite standard input' explain -o c.txt <c.txt
	refuses 'would overwrite standard input' report - -o soft <b.json
}
refuses "$reads" stat --backend none -o bin/app -- bin/app
PATH=$PWD/bin:$PATH refuses "$reads" stat --backend none -o bin/app -- app
refuses "$reads" stat --backend none -o bin/app -- sh bin/app

refuses 'are the same file' "${sweep[@]}" --emit-profile new -o ./new
refuses 'are the same file' "${sweep[@]}" --emit-profile sub/new -o dangling
refuses 'are the same file' "${sweep[@]}" --emit-profile -
refuses 'are the same file' "${sweep[@]}" --emit-profile "$OUT"
refuses 'are the same file' stat --backend none -o "$OUT" -- bin/app
appends_to_input() {
	# shellcheck disable=SC2094
	"$PMUAUDIT" report b.json "$@" >>b.json
	[[ $? -eq 2 ]]
}
check 'standard output is an output too' appends_to_input
check 'by any name' appends_to_input -o /dev/stdout
check 'nothing ran, and no file was made or changed' test "$(state)" = "$before"

# Names that only look alike.
run 0 report b.json -o sub/b.json
run 0 report b.json -o /dev/null </dev/null
run 0 decode 0x1001 --profile nehalem -o nehalem
run 0 stat --backend none -o true -- true
for _ in new old; do run 0 decode 0x1001 --profile nehalem --event-dir perfmon -o perfmon/out.json; done

run 0 report b.json -o -
says 'Verdict: PASS'
run 0 stat --backend none --format json -o - -- true
json '.command == "stat"'
check 'no file is called -' test ! -e -
is_written_as() { "$PMUAUDIT" report b.json --format "$1" | cmp - "$2"; }
for pair in json:json HTML:html htm:html csv:csv tap:tap xml:junit md:markdown txt:text json.old:text; do
	run 0 report b.json -o "x.${pair%:*}"
	check "x.${pair%:*} is ${pair#*:}" is_written_as "${pair#*:}" "x.${pair%:*}"
done
run 0 report b.json --format csv -o x.json
check '--format decides' is_written_as csv x.json
run 0 events --list-profiles -o x.json
check 'a listing follows the name too' jq -e '.profiles | length > 0' x.json
refuses 'implies html' events --list-profiles -o x.html
