#!/usr/bin/env bash
# Makes the manual's pictures. Run ./dev build first.
set -euo pipefail
cd "$(dirname "$0")/../.."
PATH=$PWD/build/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

picture() {
    ringfire --screenshot "docs/images/$1.png" --size 1440x800 "${@:2}"
}

picture overview --example
picture advice resources/example/straggler
picture path docs/images/path.ringfire --theme dark
picture flame --example --metric cpu-time --select fp16_compress_hook --theme dark
picture timeline tests/data/gpu/fsdp2 --view timeline --select ncclDevKernel_ReduceScatter
picture operators tests/data/gpu/fsdp2 --view operators
picture collectives tests/data/gpu/fsdp2 --view collectives
picture rules --example --metric cpu-time --rule ddp-comm-hook-file
picture logs tests/data/logs/gdr-off-and-sizes.log
picture memory tests/data/gpu/leak-oom-snapshot --view memory
picture diff tests/data/gpu/ddp-hook tests/data/gpu/fsdp2 --view diff
picture benchmark tests/data/runs/h100-two-ranks.json
picture did-it-help resources/example/straggler resources/example/straggler-fixed --view diff
picture slow-step-flame resources/example/straggler --metric critical-time --select __getitem__
picture slow-rank resources/example/straggler --view collectives
picture slow-rank-timeline resources/example/straggler --view timeline --theme dark
picture hang build/share/ringfire/example/hang --view collectives --size 1440x480
picture compare tests/data/runs/baseline.log tests/data/runs/slower.log

# The rule file is the one that the guide prints.
sed -n '/^# compress.toml/,/^stack/p' docs/guides/team-rules.md | sed '/^\[\[example/,$d' >"$scratch/team.toml"
picture team-rules resources/example/ddp-hook --rules "$scratch/team.toml" --view flame --rule fp16-compress-hook

ringfire-cli report resources/example/straggler -o "$scratch/report.html"
chromium --headless --no-sandbox --disable-background-networking --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND' \
    --user-data-dir="$scratch" --hide-scrollbars --window-size=1280,1150 --screenshot=docs/images/report.png \
    "file://$scratch/report.html"

sweeps=$scratch/sweeps
mkdir "$sweeps"
python3 docs/images/made_up_sweeps.py "$sweeps"
picture hosts "$sweeps/pairs"
picture tuning "$sweeps/choices" --theme dark
