#!/bin/sh
# GitHub's description of its REST API, against which the tests check agentgit's requests.
set -eu
home=.tools/github-openapi
[ -f "$home/issues.json" ] && exit
mkdir -p "$home"
archive=$home/$(npm pack --silent --pack-destination "$home" @octokit/openapi@24.0.0)
tar -xzOf "$archive" package/generated/api.github.com.json | python3 scripts/trim_openapi.py >"$home/part"
mv "$home/part" "$home/issues.json"
rm "$archive"
