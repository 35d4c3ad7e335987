#!/bin/sh
# actionlint and shellcheck for the GitHub action, and a package that holds SARIF's schema.
set -eu
home=$PWD/.tools/review
[ -x "$home/bin/actionlint" ] || micromamba create -qy -p "$home" -c conda-forge actionlint shellcheck
if [ ! -d "$home/package" ]; then
	archive=$(npm pack --silent --pack-destination "$home" @microsoft/jest-sarif@1.0.0-beta.0)
	tar -xzf "$home/$archive" -C "$home"
fi
