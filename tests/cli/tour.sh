#!/usr/bin/env bash
# Runs the commands of the manual and of --help, in order; those that need root, on a model.
# shellcheck source=tests/lib.sh
. tests/lib.sh

export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99
top=$PWD
# These need a program, a file or a rack of the reader's own, or take the machine's whole attention.
not_here='\./|rack|haswell\.json|vtune\.txt|likwid\.txt|after\.json| make|-I 1000|\|$|pmuaudit (bench|restore)'

pmuaudit() { "$PMUAUDIT" "$@"; }
sudo() { "$PMUAUDIT" "$2" --simulate skylake-sp "${@:3}"; }

commands() {
	local command
	sed -nE '/^\x60{3}sh/,/^\x60{3}/p; /^    /p' README.md docs/*.md docs/*/*.md results/*.md
	for command in $(pmuaudit --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
		pmuaudit "$command" --help | sed -n '/^Examples/,$p'
	done
}

# A line may state its exit code in a comment; any other must at least be understood.
works() {
	(eval "$1") >"$OUT" 2>"$ERR" </dev/null
	local status=$?
	if [[ $1 =~ \#.*exit\ ([0-9]) ]]; then
		[[ $status -eq ${BASH_REMATCH[1]} ]]
	else
		[[ $status -eq 0 || $status -eq 1 || $status -eq 3 ]]
	fi
}

mapfile -t lines < <(commands | sed -nE 's/^ *((sudo )?pmuaudit .*)/\1/p' |
	grep -vE "$not_here" | awk '!seen[$0]++')
check 'the commands were found' test "${#lines[@]}" -gt 50

mkdir -p "$SCRATCH/home/baselines"
cd "$SCRATCH/home" || exit
sed -n '/^LLC_MISSES/,/^END/p' "$top/docs/chase-a-discrepancy.md" | grep -v END >counts.txt
echo 'pack:2 [numa] l3:1 l2:4 l1:1 core:1 pu:2' >server.xml
for line in "${lines[@]}"; do
	check "$line" works "$line"
done

cd "$top" || exit
for page in README.md docs/*.md docs/*/*.md results/*.md; do
	while read -r link; do
		check "$page links to $link" test -e "$(dirname "$page")/$link"
	done < <(grep -oP '\]\(\K(?!https?:|#)[^)#]+' "$page" | sort -u)
done
