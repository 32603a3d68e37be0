#!/usr/bin/env bash
# Every format of every reference record, read back by a program that is not ours.
# shellcheck disable=SC2016,SC1003 # dollars and backslashes are for jq and for the formats
# shellcheck source=tests/lib.sh
. tests/lib.sh
top=$PWD
cd "$SCRATCH" || exit

formats=(text csv tap junit markdown html)
render() {
	for format in "${formats[@]}"; do
		"$PMUAUDIT" report "$1" --format "$format" "${@:2}" >"as.$format" || return
	done
}
xpath() { xmllint --html --xpath "$2" "$1" 2>/dev/null; }
is() { [[ $1 == "$2" ]] || ! echo "got '$1', not '$2'"; }
rows() { mlr --icsv --ojson -S cat as.csv | jq -e "$@"; }
from_markdown() {
	echo '<meta charset="utf-8">'
	cmark-gfm --unsafe -e table -e autolink -e strikethrough as.markdown
}

shows_origin() {
	for format in text csv tap junit markdown; do
		grep -i "$1" <(head -n 3 "as.$format") || return
	done
	grep -i "$1" <(xpath as.html 'string(//header)')
}
prove_says() {
	local result
	result=$(prove -e cat as.tap)
	[[ $result == *"Result: $1"* && $result != *'Parse errors'* ]]
}
junit_says() {
	local suite=/testsuites/testsuite
	xmllint --noout --schema "${JUNIT_XSD:-$top/tests/data/junit.xsd}" as.junit &&
		is "$(xmllint --xpath "$suite/@tests = count(//testcase) and
			$suite/@failures = count(//failure) and $suite/@errors = count(//error) and
			$suite/@skipped = count(//skipped) and
			boolean(//failure | //error) = ('$1' = 'FAIL')" as.junit)" true
}
csv_has_the_counts() {
	rows --slurpfile record "$1" '[.[] | select(.kind == "count") | .value | tonumber? // null]
		== [$record[0].experiments[].counts[].value] and any(.value != "" or .kind == "finding")'
}
markdown_has_its_tables() {
	from_markdown >rendered.html
	is "$(xpath rendered.html 'count(//table)')" "$(grep -c '^|--' as.markdown)"
}
html_stands_alone() {
	tidy -q -e as.html && ! grep -E 'url\(|@import' <(xpath as.html //style) &&
		is "$(xpath as.html 'count(//script | //link | //*[@src or @href or @onerror])')" 0
}

consume() {
	local record=$1 name=${1##*/} result=$2
	check "$name renders" render "$record"
	check "$name: the origin is at the top" shows_origin "$(jq -r .origin "$record")"
	check "$name: prove says $result" prove_says "$result"
	check "$name: JUnit says $result" junit_says "$result"
	check "$name: CSV" csv_has_the_counts "$record"
	check "$name: Markdown" markdown_has_its_tables
	check "$name: HTML" html_stands_alone
}

instances=()
for record in "$top"/results/*/*.json; do
	check "${record##*/} lies under its origin" \
		is "$(jq -r .origin "$record")" "$(basename "$(dirname "$record")")"
	consume "$record" "$(jq -r 'if .verdict == "pass" or (.command | IN("stat", "bench"))
		then "PASS" else "FAIL" end' "$record")"
	instances+=(-i "$record")
done

# A harness fails exactly where the exit status does.
audit=(run --simulate westmere-ep --only 'chase-local,chase-other-node' --format json)
run 3 "${audit[@]}" --fault steal -o lost.json
run 3 "${audit[@]}" --strict -o strict.json
run 1 "${audit[@]}" --fault scale:0x2e,0x41,1.2 -o failed.json
run 0 "${audit[@]}" --fault scale:0x2e,0x41,1.2 --allow miscount -o allowed.json
run 0 "${audit[@]}" -o passed.json
run 1 compare passed.json failed.json --format json -o pair.json
run 1 compare passed.json passed.json failed.json --format json -o fleet.json
for name in lost strict pair fleet; do consume "$name.json" FAIL; done
consume allowed.json PASS
check 'an allowed failure is still shown as one' grep -q '^not ok .* chase-local llc_misses' as.tap
check 'all obey the schema' /usr/bin/jsonschema "${instances[@]}" -i lost.json -i strict.json \
	-i allowed.json -i pair.json -i fleet.json "$top/results/record.schema.json"

# The audit says what it checked, and each row of the ledger ends in its result within 80 columns.
run 0 report failed.json
says '1 is wrong (llc_misses)'
says 'local+fwd = local DRAM or a remote cache'
run 0 report allowed.json
check 'an allowed failure has its result' grep -Eq '^chase-local .* known$' "$OUT"
run 0 run --simulate granite-rapids --prefetch on --only 'chase-*,stream-store-nt-remote' -o wide.json
run 0 report wide.json
read -r right all < <(jq -r '.roles | "\(map(select(.status == "pass")) | length) \(length)"' wide.json)
says "$right of $all events were checked and are right; this run could not fully exercise"
check 'so has each row of the widest ledger' is "$(grep -Ec '^(chase|stream)-.{,68} (pass|skip)$' "$OUT")" \
	"$(jq '.experiments | map(select(.status == "measured")) | length' wide.json)"

# The charts are to scale: LLC_MISSES is 120% here, so the true count stands at five sixths.
render failed.json
check 'the verdict comes first' is "$(xpath as.html 'substring(normalize-space(//body), 1, 4)')" FAIL
check 'the true count is marked' \
	is "$(xpath as.html 'string(//div[@class="mark true"]/@style)')" 'left:83.33%'
check 'the excess is a remainder' \
	is "$(xpath as.html 'string(//div[@class="fill rest"]/@style)')" 'width:16.67%'
check 'each channel has a bar, for reads and for writes' \
	is "$(xpath as.html 'count(//div[@class="units"]//div[@class="track"])')" 12
check 'the registers are listed' grep -q '<td>0x1a6</td><td>MSR_OFFCORE_RSP</td>' as.html
check 'CSV gives shares' rows 'any(.kind == "total" and .role == "llc_misses" and
	(.share | tonumber * 100 | round) == 120)'
curve=$top/results/measured/bench-chase.json
render "$curve"
check 'the curve has every size' is "$(xpath as.html 'count(//circle)')" "$(jq '.curve | length' "$curve")"
render "$top/results/simulated/stat-westmere-ep.json"
check "CSV's intervals add up to their counts" rows 'def sum($kind): map(select(.kind == $kind)
	| .value | tonumber) | add; sum("interval") == sum("count") and sum("count") > 0'
sweep=$top/results/simulated/sweep-westmere-ep.json
render "$sweep"
check 'the heat map has every share' is "$(xpath as.html 'count(//td[starts-with(@class, "heat h")])')" \
	"$(jq '[.bits[].shares[] | numbers] | length' "$sweep")"

# Every name and text of a record is replaced by one that means something in each format.
names=(
	'=cmd|" /C calc"!A0;@SUM(1),"<script>alert(1)</script>]]> & <img src=x onerror=y> \# SKIP'
	'1. # *a* _b_ `c` ~~d~~ [e](http://f.example) www.g.example h@i.example | $j$ &lt; \'
	$' +1\nok 999 - injected\r\n```\e[31m\xe2\x80\xae\xef\xbf\xbf'
)
# These take only fixed words or numbers, and the loader refuses anything else.
fixed=(origin command verdict result scope status kind address select offcore source alternatives
	spill kernel isa prefetch staging zero mcdram reach part maker placement footprint home holder
	streamers field documented maybe observed outcomes cells each pages state style syntax)
no_formula() {
	rows "$JQ_ALL"'all(.[] | values[]; test("^ *[-=+@]|;[-=+@]") and (test("^-[0-9.e+-]+$") | not) | not)'
}
markdown_stays_text() {
	from_markdown >rendered.html
	is "$(xpath rendered.html 'count(//script | //img | //a | //em | //del | //ol | //h1 |
		//code[not(parent::pre)])')" 0 && markdown_has_its_tables
}
shows_whole() { [[ $(xpath "$1" 'string(//body)') == *"$2"* ]]; }
no_controls() { ! LC_ALL=C grep -P '[\x00-\x09\x0b-\x1f]|\xe2\x80\xae' "${formats[@]/#/as.}"; }

for record in failed.json fleet.json "$sweep" "$top"/results/{imported/*,simulated/stat-*}.json; do
	for index in "${!names[@]}"; do
		name=${names[index]} what="${record##*/} with name $index"
		jq --arg name "$name" --arg fixed "${fixed[*]}" 'def rename:
			if type == "string" then $name + . elif type == "array" then map(rename) else . end;
			walk(if type == "object" then with_entries(
				if .key | IN($fixed | splits(" ")) then .
				elif (.key | IN("totals", "by_source", "shares")) then .value |= with_entries(.key |= rename)
				else .value |= rename end)
			else . end) | (.machine | .kernel, .prefetch) |= rename' "$record" >named.json
		check "$what renders" render named.json -v
		tests=$(jq '.findings | length + 1' named.json)
		check "$what: no control character" no_controls
		check "$what: no formula" no_formula
		check "$what: no markup in Markdown" markdown_stays_text
		check "$what: no markup in HTML" html_stands_alone
		check "$what: XML" xmllint --noout --schema "$top/tests/data/junit.xsd" as.junit
		skips=$(jq '[(.findings[] | select(.result == "skip")), select(.command == "stat")] | length' named.json)
		check "$what: TAP has its tests and its skips" is \
			"$(prove -e cat as.tap | grep -o 'Files=1, Tests=[0-9]*') $(grep -cP '^(not )?ok (?:[^\\#]|\\.)*# SKIP' as.tap)" \
			"Files=1, Tests=$tests $skips"
		[[ $name == *$'\n'* ]] && continue
		check "$what is whole in HTML" shows_whole as.html "$name"
		check "$what is whole in Markdown" shows_whole rendered.html "$name"
	done
done
