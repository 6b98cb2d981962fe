# shellcheck shell=bash
# Pictures of the guides on slow steps and slow ranks. make.sh sources this file.

picture slow-step-flame resources/example/straggler --metric critical-time --select __getitem__
picture slow-rank resources/example/straggler --view collectives
picture slow-rank-timeline resources/example/straggler --view timeline --theme dark
