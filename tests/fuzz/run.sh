#!/usr/bin/env bash
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
seeds=$root/tests/fuzz/seeds
work=$root/build-fuzz

usage() {
    cat <<TEXT
Usage: ./dev fuzz [--seconds N] [TARGET...]

Fuzzes the targets side by side under AddressSanitizer and UBSan, for 600 seconds unless told.
The targets, all by default: $(cd "$seeds" && echo *)

Each keeps what it has learned in build-fuzz/corpus, and its log and findings in build-fuzz/findings.
TEXT
}

seconds=600
targets=()
while (($#)); do
    if [[ $1 == @(-h|--help) ]]; then
        usage
        exit
    elif [[ $1 == --seconds && ${2:-} =~ ^[1-9][0-9]*$ ]]; then
        seconds=$2
        shift
    elif [[ $1 =~ ^[a-z]+$ && -d $seeds/$1 ]]; then
        targets+=("$1")
    else
        usage >&2
        exit 2
    fi
    shift
done
((${#targets[@]})) || read -ra targets <<<"$(cd "$seeds" && echo *)"

cd "$root"
[[ -f $work/build.ninja ]] || cmake --preset fuzz
cmake --build --preset fuzz

fuzz() {
    local log=$work/findings/$1.log status=0 TIMEFORMAT='%0R s, %0U s of CPU'
    mkdir -p "$work/corpus/$1" "$work/findings"
    {
        time "$work/bin/ringfire-fuzz" "--target=$1" "-max_total_time=$seconds" -max_len=16384 -timeout=60 \
            -print_final_stats=1 "-artifact_prefix=$work/findings/$1-" "$work/corpus/$1" "$seeds/$1" || status=$?
    } >"$log" 2>&1
    echo "$1: $(sed -n 's/^stat::number_of_executed_units: *//p' "$log") inputs in $(tail -n 1 "$log")"
    ((status == 0)) || echo "$1: FAILED. See $log"
    return "$status"
}

export UBSAN_OPTIONS=${UBSAN_OPTIONS:-print_stacktrace=1}
# Recording where each block was allocated would take most of the time. A finding can be run again without this.
export ASAN_OPTIONS=${ASAN_OPTIONS:-malloc_context_size=0:quarantine_size_mb=32}
running=()
for target in "${targets[@]}"; do
    fuzz "$target" &
    running+=($!)
done
failed=0
for process in "${running[@]}"; do
    wait "$process" || failed=1
done
exit "$failed"
