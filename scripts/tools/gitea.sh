#!/bin/sh
# Gitea, a real host for the tests of pushes, pull requests and trackers. It brings its own git.
set -eu
[ -x .tools/gitea/bin/gitea ] || micromamba create -qy -p "$PWD/.tools/gitea" -c conda-forge gitea
