#!/usr/bin/env bash
# The three ways to install, each run from another directory; the manual page; the completion.
# shellcheck source=tests/lib.sh
. tests/lib.sh

version=$("$PMUAUDIT" --version)
version=${version#pmuaudit }
build=$(realpath --relative-to=. "$BUILD")
make_here() { make -s BUILD="$build" "$@"; }
audits() (cd / && [[ $("$1" run --simulate westmere-ep --only chase-local) == *'Verdict: PASS'* ]])
is() { [[ $1 == "$2" ]] || ! echo "got '$1', not '$2'"; }

stage="$SCRATCH/a stage"
check 'make install' make_here install PREFIX=/opt/pmu DESTDIR="$stage"
for file in bin/pmuaudit include/pmuaudit.h share/{man/man1/pmuaudit.1,bash-completion/completions/pmuaudit} \
	share/pmuaudit/{record.schema.json,profiles/nehalem.json} share/doc/pmuaudit/docs/install.md; do
	check "it installs $file" test -s "$stage/opt/pmu/$file"
done
check 'the installed program audits' audits "$stage/opt/pmu/bin/pmuaudit"
touch "$stage/opt/pmu/share/pmuaudit/profiles/mine.json"
check 'make uninstall' make_here uninstall PREFIX=/opt/pmu DESTDIR="$stage"
check "it leaves the user's file and no other" is "$(find "$stage" -type f -printf %f)" mine.json
check 'and can be repeated' make_here uninstall PREFIX=/opt/pmu DESTDIR="$stage"

check 'make dist' make_here dist
tar -xzf "$BUILD/pmuaudit-$version.tar.gz" -C "$SCRATCH"
check 'the tarball builds with clang, CFLAGS and LDFLAGS, and installs' \
	make -s -j"$(nproc)" -C "$SCRATCH/pmuaudit-$version" install BUILD=build CC=clang WERROR=-Werror \
	CFLAGS='-O0 -frecord-gcc-switches' LDFLAGS=-Wl,--build-id=0xfeedface PREFIX="$SCRATCH/usr"
rm -rf "$SCRATCH/pmuaudit-$version"
check 'it audits without its sources' audits "$SCRATCH/usr/bin/pmuaudit"
check 'CFLAGS were used' grep -q 'GCC.command.line' <(readelf -SW "$SCRATCH/usr/bin/pmuaudit")
check 'LDFLAGS were used' grep -q feedface <(readelf -n "$SCRATCH/usr/bin/pmuaudit")

if command -v dpkg-shlibdeps >/dev/null; then
	check 'make deb' make_here deb
	deb=$BUILD/pmuaudit_${version}_$(dpkg --print-architecture).deb
	check 'it depends on its libraries' grep -qE 'libhwloc.*libjansson.*libnuma.*libpfm' \
		<(dpkg-deb -f "$deb" Depends)
	check 'root owns every file' is "$(dpkg-deb -c "$deb" | grep -vc root/root)" 0
	dpkg-deb -x "$deb" "$SCRATCH/deb"
	check 'the packaged program audits' audits "$SCRATCH/deb/usr/bin/pmuaudit"
else
	skip_unless_ci 'make deb needs dpkg-dev'
fi

# shellcheck source=/dev/null
. "$BUILD/pmuaudit.bash"
completed() {
	COMP_WORDS=(pmuaudit "$@") COMP_CWORD=$#
	_pmuaudit
	echo "${COMPREPLY[*]}"
}
completes() { check "completes '${*:2}' to '$1'" is "$(completed "${@:2}")" "$1"; }
options_in() { grep -oP '^ +(-., )?\K--[a-z-]+' | xargs; }
manual_of() {
	groff -man -Tascii -P-cbou -rLL=400n "$BUILD/pmuaudit.1" |
		sed -n "/^   pmuaudit $1 /,/Examples:/p"
}

check 'the manual page has no warning' is "$(groff -man -ww -z "$BUILD/pmuaudit.1" 2>&1)" ''
for folder in bench/commands/*/; do
	command=$(basename "$folder")
	run 0 "$command" --help
	check "$command has an example" grep -qE "^    .*pmuaudit $command" "$OUT"
	options=$(sed -n '/^Options:/,$p' "$OUT" | grep -E '^(  -., |      )--' | options_in)
	check "the manual has the options of $command" is "$(manual_of "$command" | options_in)" "$options"
	completes "$options" "$command" --
done
completes compare com
completes 'json junit' run --format j
completes json doctor --format j
completes 'text json' doctor --format =
completes html report --format = ht
completes 'auto msr perf none' run --backend ''
completes 'off on' run --prefetch ''
completes westmere-ep run --simulate west
completes 'westmere-ep westmere-ex' run --profile westmere-e
completes chase-l1,stream-saturated run --only chase-l1,stream-sa
completes miscount run --allow misc
completes missing-llc-misses reproduce missing
completes triad bench tr
completes '' run --cpu ''
completes results/record.schema.json report -v results/rec
completes results run --event-dir resu
completes Makefile stat -- cat Makef

if command -v actionlint >/dev/null; then
	check 'the GitHub Actions job passes actionlint' actionlint docs/github-actions.yml
else
	skip 'actionlint is not installed'
fi
