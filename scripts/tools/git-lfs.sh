#!/bin/sh
# git-lfs, whose hooks must work beside agentgit's.
set -eu
command -v git-lfs >/dev/null && exit
as_root=$([ "$(id -u)" = 0 ] || echo sudo)
$as_root apt-get -o DPkg::Lock::Timeout=300 update -qq
$as_root apt-get -o DPkg::Lock::Timeout=300 install -qqy --no-install-recommends git-lfs >/dev/null
