# shellcheck shell=bash
# Pictures of the guides on hangs, the network and a team's rules. make.sh sources this file.

picture hang build/share/ringfire/example/hang --view collectives --size 1440x480
picture compare tests/data/runs/baseline.log tests/data/runs/slower.log

# The rule file is the one that the guide prints.
team=$(mktemp -d)
sed -n '/^# compress.toml/,/^stack/p' docs/guides/team-rules.md | sed '/^\[\[example/,$d' >"$team/team.toml"
picture team-rules resources/example/ddp-hook --rules "$team/team.toml" --view flame --rule fp16-compress-hook
rm -r "$team"
