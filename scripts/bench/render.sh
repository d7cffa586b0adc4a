#!/usr/bin/env bash
# The renderers on the sheets of one trace, and the size of the page for ten times that trace.
# shellcheck source=scripts/bench/common.bash
source "$(dirname "$0")/common.bash"

cd "$scratch"
tl-perf -o sheets.tl "$(base_trace)" 2>/dev/null

kilobytes() {
    du -sk --apparent-size "$1" | cut -f1
}

row "renderer, on $(awk -F'\t' '$1 == "row" { n += NF - 2 } END { print n }' sheets.tl) cells" seconds "peak MB" "output KiB"
for command in "tl-xlsx -o sheets.xlsx" "tl-html -o sheets.html" "tl-csv -d sheets" "tl-show --markdown -o sheets.md"; do
    row "${command% -[od] *}" "$(median "$command sheets.tl")" "$(peak "$command sheets.tl")" "$(kilobytes "${command##* }")"
done
tl-report -q --frames -o x10.html "$(scaled 10)" 2>/dev/null
row "the page of x10, with frames" - - "$(kilobytes x10.html)"
