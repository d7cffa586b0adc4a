#!/usr/bin/env bash
# check-circles.sh OBJECTS SOURCE...: fails if headers of lib/ include each other in a circle, or
# if the sources, compiled into the folder OBJECTS, use each other's functions or data in one.
set -euo pipefail
objects=$1
shift
status=0

grep -ro --include='*.h' '^#include "[^"]*' lib | sed 's|:#include "| lib/|' | tsort >/dev/null || status=1

cd "$objects"
nm -A -g --format=posix "${@/%.c/.o}" | awk '
    { sub(/\.o:$/, ".c", $1) }
    $3 == "U" { uses[$1, $2] }
    $3 != "U" { home[$2] = $1 }
    END {
        for (use in uses)
            if (split(use, part, SUBSEP) && part[2] in home)
                print part[1], home[part[2]]
    }' | sort -u | tsort >/dev/null || status=1
exit "$status"
