#!/usr/bin/env bash
# Usage: install_test.sh CMAKE BUILD HAS_WINDOW HAS_MAN_PAGES
# Installs a build into a temporary prefix, and uses it from there.
set -euo pipefail
cmake=$1
build=$2
has_window=$3
has_man_pages=$4
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix="$scratch/a préfix"
cd "$scratch"

fail() {
    echo "$1" >&2
    exit 1
}

# The man page of a program must name every option in its help, or in that of one of its commands.
check_manual() {
    ((has_man_pages)) || return 0
    local program=$1 options option page
    shift
    page=$(sed 's/\\-/-/g' "$prefix/share/man/man1/$program.1")
    options=$("$prefix/bin/$program" "$@" --help | sed -En 's/^ {2,10}(-., *)?(--[a-z_-]+).*/\2/p')
    [[ $options == *--help* ]] || fail "no options were found in the help of $program $*"
    for option in $options; do
        [[ $page =~ ${option}[^a-z_-] ]] || fail "the man page of $program lacks $* $option"
    done
}

"$cmake" --install "$build" --prefix "$prefix" --component tools
[[ $(ldd "$prefix"/bin/*) != *@(libQt|libcuda|libnccl)* ]] || fail "the command-line tools need Qt, CUDA or NCCL to start"
summary=$("$prefix/bin/ringfire-cli" summary "$prefix/share/ringfire/example/ddp-hook")
[[ $summary == *"4 ranks"*NET* ]] || fail "the summary of the example is wrong: $summary"
check_manual ringfire-bench
check_manual ringfire-cli
[[ -s $prefix/share/ringfire/manual/guides/slow-step.md && -s $prefix/share/ringfire/manual/images/overview.png ]] ||
    fail "the manual was not installed"
commands=$("$prefix/bin/ringfire-cli" --help | sed -En '/^(Subcommands|SUBCOMMANDS):/,/^$/s/^  ([a-z]+) .*/\1/p')
[[ $commands == *advise* ]] || fail "no commands were found in the help of ringfire-cli"
for command in $commands; do
    check_manual ringfire-cli "$command"
done
for command in list check export; do
    check_manual ringfire-cli rules $command
done

if ((has_window)); then
    "$cmake" --install "$build" --prefix "$prefix" --component window
    # It exits with 1 if it cannot open the example.
    QT_QPA_PLATFORM=offscreen "$prefix/bin/ringfire" --example --screenshot example.png
    [[ -s example.png ]] || fail "the window saved no picture"
    check_manual ringfire
fi
