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
