#!/usr/bin/env bash
# Usage: install_test.sh CMAKE BUILD HAS_WINDOW
# Installs a build into a temporary prefix, and uses it from there.
set -euo pipefail
cmake=$1
build=$2
has_window=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix="$scratch/a préfix"
cd "$scratch"

fail() {
    echo "$1" >&2
    exit 1
}

# Every option in the help of a program, or of one of its commands, must head an entry of the man page.
check_manual() {
    local program=$1 options option entries
    shift
    entries=$(sed -n 's/\\-/-/g; /^\.TP$/ { n; s/\\-/-/g; p }' "$prefix/share/man/man1/$program.1")
    options=$("$prefix/bin/$program" "$@" --help | sed -En 's/^ {2,10}(-., *)?(--[a-z_-]+).*/\2/p')
    [[ $options == *--help* ]] || fail "no options were found in the help of $program $*"
    for option in $options; do
        [[ $entries == *"$option\\fR"* ]] || fail "the man page of $program lacks $* $option"
    done
}

"$cmake" --install "$build" --prefix "$prefix" --component tools
[[ $(ldd "$prefix"/bin/*) != *@(libQt|libcuda|libnccl)* ]] || fail "the command-line tools need Qt, CUDA or NCCL to start"
summary=$("$prefix/bin/ringfire-cli" summary "$prefix/share/ringfire/example/ddp-hook")
[[ $summary == *"4 ranks"*NET* ]] || fail "the summary of the example is wrong: $summary"
check_manual ringfire-bench
check_manual ringfire-cli
check_manual ringfire-cli flame
check_manual ringfire-cli rules check

if ((has_window)); then
    "$cmake" --install "$build" --prefix "$prefix" --component window
    # It exits with 1 if it cannot open the example.
    QT_QPA_PLATFORM=offscreen "$prefix/bin/ringfire" --example --screenshot example.png
    [[ -s example.png ]] || fail "the window saved no picture"
    check_manual ringfire
fi
