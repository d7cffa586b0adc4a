# shellcheck shell=bash
# What every program in shell needs: its name, the other programs, and messages.
# It sets `bin` to its own folder and sources this file.

set -o pipefail
program=${0##*/}
# The tarball keeps the wrappers in a folder beside bin.
PATH=${bin:?}/../bin:$PATH

# Escapes control characters, so that no file name can drive the terminal.
say() {
    printf '%s: %s\n' "$program" "${1//[[:cntrl:]]/?}" >&2
}

fail() {
    say "$1"
    exit 1
}

fail_usage() {
    say "$1; see --help"
    exit 2
}

# show_version NAME
show_version() {
    local line
    line=$(tl-parse --version) && printf '%s %s\n' "$1" "${line#* }"
}
