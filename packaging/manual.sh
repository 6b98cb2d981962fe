#!/usr/bin/env bash
# Usage: manual.sh PROGRAM SUMMARY
# Prints a man page made from the --help of a program and of all its commands.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
program=$1
summary=$2
name=$(basename "$program")

help_of() {
    (exec -a "$name" "$program" "$@" --help)
}

# Converts one part of the help on standard input.
part() {
    awk -v part="$1" -v name="$name" -f "$here/manual.awk"
}

describe_commands() {
    local commands command help
    commands=$(help_of "$@" | part commands)
    for command in $commands; do
        help=$(help_of "$@" "$command")
        printf '.SS "%s"\n' "${*:+$* }$command"
        part command <<<"$help"
        describe_commands "$@" "$command"
    done
}

version=$("$program" --version)
help=$(help_of)
printf '.TH %s 1 %s "Ringfire %s" "User Commands"\n' \
    "${name^^}" "$(date -u -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}" +%F)" "${version##* }"
printf '.nr HY 0\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n' "${name//-/\\-}" "$summary"
part program <<<"$help"
commands=$(describe_commands)
[[ -z $commands ]] || printf '.SH "EACH COMMAND"\n%s\n' "$commands"
printf '.SH "SEE ALSO"\n'
for other in ringfire ringfire-cli ringfire-bench; do
    [[ $other == "$name" ]] || printf '.BR %s (1)\n' "${other//-/\\-}"
done | sed '1s/$/,/'
