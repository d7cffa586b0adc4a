# Shared by every bats file: `load helpers`.

bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/.." && pwd)
BUILD=${TL_BUILD:-$ROOT/build}
DATA=$ROOT/tests/data
SAMPLE=$DATA/transformer.json.gz
CORPUS=$ROOT/../shared/corpus
TRACES=$CORPUS/traces
export ROOT BUILD DATA SAMPLE CORPUS TRACES PATH="$BUILD/bin:$PATH"

# Each test starts in an empty folder of its own.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    set -o pipefail
}

needs_corpus() {
    [[ -d $CORPUS ]] || skip "the corpus of real traces is not in ../shared"
}

# Standard input with each | made a tab, so that a test can show a stream legibly.
tabs() {
    tr '|' '\t'
}

# same ACTUAL EXPECTED
same() {
    [[ $1 == "$2" ]] && return
    diff <(printf '%s\n' "$2") <(printf '%s\n' "$1") >&2
}

# near ACTUAL EXPECTED [TOLERANCE]
near() {
    awk -v a="$1" -v b="$2" -v slack="${3:-0.0005}" \
        'BEGIN { exit !(a != "" && a - b <= slack && b - a <= slack) }' && return
    echo "got '$1', want $2" >&2
    return 1
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] && return
    printf 'no "%s" in:\n%s\n' "$2" "$1" >&2
    return 1
}

# columns SHEET TITLE...: those columns of a sheet on standard input, joined by |.
columns() {
    local IFS=$'\t'
    SHEET=$1 TITLES="${*:2}" awk -F'\t' '
        BEGIN { count = split(ENVIRON["TITLES"], titles, "\t") }
        $2 != ENVIRON["SHEET"] { next }
        $1 == "#sheet" { for (i = 3; i <= NF; i++) place[$i] = i }
        $1 == "row" {
            for (i = 1; i <= count; i++)
                printf "%s%s", titles[i] in place ? $place[titles[i]] : "<no column>", i < count ? "|" : "\n"
        }'
}

# cell SHEET KEY TITLE: a cell of the rows whose first cell is KEY, from sheets on standard input.
cell() {
    SHEET=$1 KEY=$2 TITLE=$3 awk -F'\t' '
        $2 != ENVIRON["SHEET"] { next }
        $1 == "#sheet" { for (i = 3; i <= NF; i++) if ($i == ENVIRON["TITLE"]) place = i }
        $1 == "row" && place && $3 == ENVIRON["KEY"] { print $place }'
}

# The names of the sheets on standard input, on one line.
sheet_names() {
    awk -F'\t' '$1 == "#sheet" { printf "%s%s", count++ ? " " : "", $2 } END { print "" }'
}

# conform GLOB...: runs cases of the conformance corpus.
conform() {
    needs_corpus
    "$ROOT/../shared/tools/conform" --bin "$BUILD/bin" --waive "$ROOT/tests/waivers.tsv" "$@"
}
