#!/usr/bin/env bash
# Records text/ and json/ again. It needs torchrun and py-spy on the path.
set -euo pipefail
cd "$(dirname "$0")"
GLOO_SOCKET_IFNAME=lo torchrun --nproc-per-node 4 --master-addr 127.0.0.1 job.py &
trap 'kill $!; rm -f pid?' EXIT
until [[ -s pid0 && -s pid1 && -s pid2 && -s pid3 ]]; do sleep 1; done
sleep 3
prefix=$(python -c 'import sys; print(sys.prefix)')
mkdir -p text json
for rank in 0 1 2 3; do
    py-spy dump --pid "$(<pid$rank)" | sed "s|$prefix|/opt/python|g; s|$PWD|/job|g" >text/rank$rank.txt
    py-spy dump --json --pid "$(<pid$rank)" | sed "s|$prefix|/opt/python|g; s|$PWD|/job|g" >json/rank$rank.json
done
