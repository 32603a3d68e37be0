#!/usr/bin/env bash
# Runs the commands of the manual and of --help, in order; those that need a PMU, on a model. Each
# must exit 0, unless its line ends with "# exit N".
# shellcheck source=tests/lib.sh
. tests/lib.sh

export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99
top=$PWD
fixtures=$top/tests/fixtures/explain
pages=(README.md docs/*.md results/*.md)
# These run until Ctrl-C, touch the host's registers, or need more memory or CPUs than it may have.
# tests/system/fleet.sh has a cluster of its own for fleet.
# What trust surveys depends on what is installed.
not_here='pmuaudit trust (-o|.* MEM )|pmuaudit fleet|-I 1000|pmuaudit restore|pmuaudit bench .*(1Gi?B|--threads|--matrix)'

on_a_model() { "$PMUAUDIT" "$1" --simulate skylake-sp "${@:2}"; }
sudo() { on_a_model "${@:2}"; }
pmuaudit() {
	if [[ $1 == doctor && $* != *--simulate* ]]; then
		on_a_model "$@"
	else
		"$PMUAUDIT" "$@"
	fi
}
perf() { cat "$fixtures/perf-aliases.txt"; }

commands() {
	local command
	sed -nE '/^ *\x60{3}sh/,/^ *\x60{3}$/p' "${pages[@]}"
	for command in '' $(pmuaudit --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
		"$PMUAUDIT" ${command:+"$command"} --help | sed -n '/^Examples/,$p'
	done
}

exits_as_stated() {
	local expected=0
	[[ $1 =~ \#\ exit\ ([0-9])$ ]] && expected=${BASH_REMATCH[1]}
	(eval "$1") >"$OUT" 2>"$ERR" </dev/null
	local status=$?
	echo "it exited $status"
	[[ $status -eq $expected ]]
}

mapfile -t lines < <(commands | sed -nE 's/^ *((sudo |perf .*\| )?pmuaudit .*)/\1/p' |
	grep -vE -- "$not_here" | awk '!seen[$0]++')
check 'the commands were found' test "${#lines[@]}" -gt 80

# The files that a reader would have.
mkdir -p "$SCRATCH"/home/{baselines,rack7}
cd "$SCRATCH/home" || exit
sed -n '/^ *LLC_MISSES/,/END/p' "$top/docs/chase-a-discrepancy.md" | grep -v END >counts.txt
sed -n '/^{/,/^}/p' "$top/docs/profiles.md" >bartlett-lake.json
cp "$fixtures/vtune-events.txt" vtune.txt
printf 'CPU type: Intel Skylake SP processor\n| CAS_COUNT_RD | MBOX0C0 | 1562500000 |\n' >likwid.txt
echo 'pack:2 [numa] l3:1 l2:4 l1:1 core:1 pu:2' >server.xml
echo 'all:' >Makefile
ln -s /bin/true program
on_a_model run --format json | tee rack7/{a,b,c}.json >after.json

for line in "${lines[@]}"; do
	check "$line" exits_as_stated "$line"
done

# A link's file must exist, and have the heading that it names.
leads_somewhere() {
	local file=${2%%#*}
	file=$(dirname "$1")/${file:-${1##*/}}
	[[ -e $file ]] || return
	[[ $2 != *#* ]] ||
		grep -qxF "${2#*#}" <(sed -n "/^#\+ /{s///; s/[^[:alnum:] -]//g; s/ /-/g; s/.*/\L&/p}" "$file")
}

cd "$top" || exit
for page in "${pages[@]}"; do
	while read -r link; do
		check "$page links to $link" leads_somewhere "$page" "$link"
	done < <(grep -oP '\]\(\K(?!https?:)[^)]+' "$page" | sort -u)
done
while read -r page; do
	check "the code names $page" test -e "$page"
done < <(grep -rhoE 'docs/[a-z/-]+\.md' bench msr pmu scripts | sort -u)
