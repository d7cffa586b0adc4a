#!/usr/bin/env bash
# Fails if a folder of lib/ includes a header of one that comes after it, or is not listed here.
set -euo pipefail
cd "$(dirname "$0")/../lib"

layers='base json stream public table formats tree model account select comm causes path timeline whatif diff report render
    advise compare index fuse split replay tracelens perf'

grep -rno --include='*.[ch]' '^#include "[a-z]*/' -- */ | awk -F'[/":]' -v layers="$layers" '
    BEGIN { for (i = split(layers, names, " "); i; i--) level[names[i]] = i }
    { used = $(NF - 1); place = "lib/" substr($0, 1, index($0, ":#") - 1) }
    !($1 in level) { print place ": lib/" $1 " is not among the layers"; failed = 1; next }
    level[used] > level[$1] { print place ": lib/" $1 " may not use lib/" used; failed = 1 }
    # Only the list of layouts that a user can name knows those of TraceLens.
    used == "tracelens" && $1 != used { print place ": nothing may use lib/tracelens"; failed = 1 }
    END { exit failed }'
