#!/bin/sh
# Start a daemon on a socket of its own, show its replies, and stop it.
set -eu

folder=$(mktemp -d)
export IRSEG_ENDPOINT="ipc://$folder/irseg.sock"
irsegd --bind "$IRSEG_ENDPOINT" &
daemon=$!
trap 'kill $daemon 2>/dev/null && wait $daemon; rm -rf "$folder"' EXIT
trap 'exit 130' INT TERM

until irsegctl ping >/dev/null 2>&1; do
    kill -0 $daemon 2>/dev/null || exit 1 # It has already said why it stopped.
    sleep 0.2
done

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

show irsegctl segment 我们小组合成氢气了
show irsegctl segment 他用C++写的搜尋引擎比去年快了12.5%
show irsegctl segment --offsets 研究生命的起源
cd "$(dirname "$0")"
show python typo_search.py 雨绒服 chenshan
echo
