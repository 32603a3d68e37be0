#!/usr/bin/env bash
# Saved records: what they hold, what is refused, and how files are replaced.
# shellcheck source=tests/lib.sh
. tests/lib.sh
schema=$PWD/results/record.schema.json
cd "$SCRATCH" || exit

audit=(run --simulate westmere-ep --only chase-local --seed 7)
run 0 "${audit[@]}" --format json
cp "$OUT" good.json
json '.machine | [.family, .model, .stepping, .packages, .nodes_per_package, .smt, .prefetch,
	.backend] == [6, 44, 2, 2, 1, true, "off", "msr"]'
json '.settings.seed == 7 and .tool.version != "" and (has("date") | not)'
json '.machine | [.host, .kernel, .bios, .microcode] | all(. == null)'
json '.registers | any(.address == "0x1a4" and .found == "0x0" and .written == ["0xf"])'
# shellcheck disable=SC2016
json '[.experiments[].counts[] | .select, .offcore | values] as $used
	| ($used | length > 20) and $used - [.registers[].written[]] == []'

run 3 run --backend none --only chase-l1 --repeat 1 --format json
cp "$OUT" measured.json
json ".origin == \"measured\" and .machine.kernel == \"$(uname -r)\" and (.date | fromdate > 0)"
json ".machine | .host == \"$(uname -n)\" and has(\"microcode\") and has(\"bios\") and has(\"turbo\")"
run 3 run --backend none --only chase-l1 --repeat 1 --format json --anonymous
json '.machine | has("host") | not'
jq '.machine.host = "secret-host"' measured.json >named.json
for format in json markdown junit html; do
	run 0 report named.json --format "$format"
	says secret-host
	run 0 report named.json --format "$format" --anonymous
	never_says secret-host
done

run 0 "${audit[@]}"
cp "$OUT" live.txt
reads_the_same() { "$PMUAUDIT" report "$1" | cmp - live.txt; }
jq -c . good.json >compact.json
jq -S --tab '.later = {key: [1]}' good.json >extended.json
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' good.json; } >windows.json
check 'a saved record renders as the run did' reads_the_same good.json
check 'on one line too' reads_the_same compact.json
check 'with a BOM and CRLF too' reads_the_same windows.json
check 'from standard input too' reads_the_same - <good.json
run 0 compare extended.json compact.json
run 0 report good.json --format json
check 'JSON is rendered unchanged' cmp "$OUT" good.json

head -c 3000 good.json >truncated.json
printf '%.0s[' {1..5000} >deep.json
jq '.experiments[0].counts[0].deep = reduce range(40) as $i (0; [.])' good.json >deep-count.json
cat good.json good.json >twice.json
iconv -t UTF-16 good.json >utf16.json
echo '{"name": "left-pad", "version": "1.0.0"}' >foreign.json
echo ' Performance counter stats for ls:' >perf.txt
jq '.format = 2 | del(.findings)' good.json >newer.json
jq '.findings[0].result = "fail"' good.json >edited.json
: >empty.json
{ printf '{' && head -c 70M /dev/zero; } >huge.json
while IFS='|' read -r file message; do
	refuses "$message" report "$file"
	[[ -d $file ]] || refuses "$message" compare good.json "$file"
done <<'END'
truncated.json|truncated.json is truncated
deep.json|nested too deeply
deep-count.json|nested too deeply
twice.json|goes on after the record ends
utf16.json|is in UTF-16
foreign.json|is not a pmuaudit record
perf.txt|'pmuaudit explain' reads the output of other tools
newer.json|newer format 2, and this version reads format 1; read it with a newer pmuaudit
edited.json|contradicts itself
empty.json|is empty
huge.json|the limit is 64 MiB
.|Is a directory
END
refuses 'is truncated' "${audit[@]}" --baseline truncated.json
refuses 'takes one record' report
# A rack's records are parsed side by side; the bad ones are still named in order.
rack=(good.json{,,,}{,,,,})
run 3 compare "${rack[@]}" twice.json empty.json "${rack[@]}" --format json
json '[.findings[] | select(.cause == "unreadable") | .file] == ["twice.json", "empty.json"]'

# The loader and the schema agree on the fixed keys.
obeys_schema() { /usr/bin/jsonschema -i "$1" "$schema"; }
breaks_schema() { ! obeys_schema "$1"; }
check 'a simulated record obeys the schema' obeys_schema good.json
check 'a measured record obeys the schema' obeys_schema measured.json
while IFS='|' read -r edit message; do
	jq "$edit" good.json >bad.json
	refuses "$message" report bad.json
	check "the schema rejects $edit" breaks_schema bad.json
done <<'END'
.origin = "guessed"|.origin must be measured, simulated or imported
del(.findings)|.findings is missing
.experiments[0].totals.llc_misses = "many"|.experiments[0].totals.llc_misses must be a number
.experiments[0].counts[1].event = 7|.experiments[0].counts[1].event must be text
END

mkdir out
echo old >out/record
is_untouched() { [[ $(<"$1/record") == old && $(ls -A "$1") == record ]]; }
exits() {
	"${@:2}" 2>"$ERR"
	[[ $? -eq $1 ]]
}
save=("$PMUAUDIT" report good.json --format json -o)
check 'a size limit is an error' exits 2 prlimit --fsize=4096 "${save[@]}" out/record
check 'and leaves the old file, and no other' is_untouched out
if unshare -rm true 2>/dev/null; then
	export -f is_untouched
	mkdir small
	# shellcheck disable=SC2016
	check 'a full disk leaves the old file' exits 0 unshare -rm bash -c 'mount -t tmpfs -o size=8k \
		none small && echo old >small/record && ! "$@" && is_untouched small' - "${save[@]}" small/record
	complains 'No space left on device; free some space'
else
	skip 'a full disk needs a mount namespace'
fi
if strace -o /dev/null true 2>/dev/null; then
	check 'a kill while writing' \
		exits 137 strace -o /dev/null -e inject=write:signal=KILL "${save[@]}" out/record
	check 'leaves the old file' grep -qx old out/record
else
	skip 'a kill while writing needs strace'
fi

chmod 640 out/record
ln -s out/record link
run 0 report good.json --format json -o link
check 'a link is followed, not replaced' test -L link -a "$(stat -c %a out/record)" = 640
check 'and its file is' cmp out/record good.json
if chown -h nobody link 2>/dev/null; then
	refuses "another user's link to a file that is not theirs" report good.json -o link
	check 'whose file is left alone' cmp out/record good.json
else
	skip "another user's link needs root"
fi
run 0 report good.json -o /dev/stdout
says 'Verdict: PASS'
refuses 'cannot write absent/record' "${audit[@]}" -o absent/record
refuses 'Is a directory' "${audit[@]}" -o out
check 'a full standard output is an error' exits 2 bash -c '"$@" >/dev/full' - "$PMUAUDIT" report good.json
