#!/usr/bin/env bash
# Long records: every row is written, in little memory, and only the charts are thinned.
# shellcheck source=tests/lib.sh
. tests/lib.sh
results=$PWD/results
cd "$SCRATCH" || exit
occurs() { test "$(grep -o -e "$1" "$OUT" | wc -l)" -eq "$2"; }

jq '.experiments[0] |= (.times = [range(30000) | (. + 1) / 100]
	| .counts |= (.[:2] | map(.series = [range(30000) | 777777777])))' \
	"$results/simulated/stat-westmere-ep.json" >intervals.json
limit=(prlimit --as=$((40 << 20)))
if ldd "$PMUAUDIT" | grep -q 'lib[at]san'; then limit=(); fi
for format in text json csv tap junit markdown html; do
	check "60,000 rows as $format fit in 40 MiB" \
		"${limit[@]}" "$PMUAUDIT" report intervals.json --format "$format" -o "$OUT"
	check 'and are all there' occurs '777,\?777,\?777' 60000
done

jq '.curve[0] as $point | .curve = [range(2000) as $i | $point | .bytes += $i * 4096]' \
	"$results/measured/bench-chase.json" >curve.json
run 0 report curve.json --format html
check 'a long curve is thinned' occurs '<circle' 400

jq '(.experiments | map(select(.ledger.by_source | length > 0))[0] | .counts = []) as $one
	| .experiments = [range(250) as $i | $one | .name = "e\($i)"]' \
	"$results/simulated/run-westmere-ep.json" >bars.json
run 0 report bars.json --format html
check 'so are many bars' occurs 'class="track"' 200
says 'The first 200 of 250'
says '<td>e249</td>'
