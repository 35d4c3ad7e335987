#!/bin/sh
# Neovim, in which a test drives the language server. Debian's is too old for vim.lsp.config.
set -eu
[ -x .tools/nvim/bin/nvim ] || micromamba create -qy -p "$PWD/.tools/nvim" -c conda-forge nvim
