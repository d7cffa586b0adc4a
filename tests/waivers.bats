#!/usr/bin/env bats
# A waiver takes cells out of the comparison with TraceLens, so the value that it gives is held here.

load helpers

# has_value FOLDER ROW VALUE: whether a row of that name has the value, to the digits that it shows.
has_value() {
    cat "$1"/*.csv | ROW=$2 awk -F, -v value="$3" '
        BEGIN {
            count = split(ENVIRON["ROW"], parts, "*")
            slack = 10 ^ (index(value, ".") ? index(value, ".") - length(value) : 0) / 2 + 1e-12 * value
        }
        { for (i = 1; i <= count; i++) if (parts[i] != "" && !index($0, parts[i])) next }
        { for (i = 1; i <= NF; i++) found += ($i - value) ^ 2 <= slack ^ 2 }
        END { exit !found }'
}

@test "each waived figure has the value that its waiver gives" {
    needs_corpus
    local name row reason value count=0 stated=' (are|is|is at|takes) ([0-9.]+)( and ([0-9.]+))?'
    while IFS=$'\t' read -r name row reason; do
        [[ ${reason##*;} =~ $stated ]] || continue
        [[ -d $name ]] || { mkdir "$name" && OUT=$PWD/$name bash -e "$CORPUS/cases/$name/run" </dev/null >/dev/null; }
        for value in "${BASH_REMATCH[2]}" ${BASH_REMATCH[4]}; do
            has_value "$name" "$row" "$value" || { echo "$name: $row has no $value" && false; }
            count=$((count + 1))
        done
    done < <(grep -v '^#' "$ROOT/tests/waivers.tsv" | cut -f1,3,5 | sort -u)
    ((count >= 40))
}

# rates_follow CASE ROW FLOPS BYTES GB_PER_S MICROSECONDS...: the figures of calls of those times.
# A bandwidth of 0 stands for a report with no roofline.
rates_follow() {
    local name=$1 row=$2 value values
    [[ -d $name ]] || { mkdir "$name" && OUT=$PWD/$name bash -e "$CORPUS/cases/$name/run" </dev/null >/dev/null; }
    values=$(printf '%s\n' "${@:6}" | awk -v flops="$3" -v bytes="$4" -v bandwidth="$5" '
        function say(figure) { printf "%.12f\n", figure }
        function rates(per_us) { say(bytes * per_us / 1e6); if (bandwidth) say(100 * least_us * per_us) }
        BEGIN { say(flops / bytes); if (bandwidth) say(least_us = bytes / bandwidth / 1e3) }
        { rates(1 / $1); sum += 1 / $1 }
        END { rates(sum / NR) }')
    (($(wc -l <<<"$values") > 2))
    for value in $values; do
        has_value "$name" "$row" "$value" || { echo "$name: $row has no $value" && false; }
    done
}

# The inputs are those cells of the rows that are not waived, and the bytes of the operands.
@test "the waived rates of broadcast operands follow from their bytes" {
    needs_corpus
    for bytes in 512004 512008; do
        rates_follow flags-all aten::div 250880 "$bytes" 5300 5.558 5.959 6.199
        rates_follow flags-recompute aten::div 250880 "$bytes" 0 5.558 5.959 6.199
    done
    rates_follow inference-sglang-prefilldecode aten::copy_ 256 1028 0 2.804
}
