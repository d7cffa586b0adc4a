# Shared by every bats file: `load helpers`.

bats_require_minimum_version 1.5.0
load "${BASH_SOURCE[0]%/*}/failures"

ROOT=$(cd "$BATS_TEST_DIRNAME/.." && pwd)
BUILD=${TL_BUILD:-$ROOT/build}
DATA=$ROOT/tests/data
SAMPLE=$DATA/transformer.json.gz
CORPUS=$ROOT/../shared/corpus
TRACES=$CORPUS/traces
export ROOT BUILD DATA SAMPLE CORPUS TRACES PATH="$BUILD/bin:$PATH"

# Each test starts in an empty folder of its own. A file's own `setup` calls this first.
common_setup() {
    cd "$BATS_TEST_TMPDIR" || return
    set -o pipefail
    watch_failures
}

setup() {
    common_setup
}

needs_corpus() {
    [[ -d $CORPUS ]] || skip "the corpus of real traces is not in ../shared"
}

# For a test that spends its time in other people's programs, which a sanitizer does not watch.
skip_if_sanitized() {
    [[ ! ${TL_SANITIZE-} ]] || skip "slow, and runs in the plain build"
}

# needs_python MODULE: sets PYTHON to the first interpreter in TL_TEST_PYTHON that has the module.
needs_python() {
    skip_if_sanitized
    for PYTHON in ${TL_TEST_PYTHON:-}; do
        "$PYTHON" -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))' "$1" && return
    done
    skip "no interpreter in TL_TEST_PYTHON has $1"
}

needs_libreoffice() {
    skip_if_sanitized
    command -v soffice >/dev/null || skip 'LibreOffice is not installed'
}

needs_zstd() {
    [[ $(<"$BUILD/flags") == *TL_HAVE_ZSTD* ]] || skip 'tl was built without zstd'
}

# Standard input with each | made a tab, so that a test can show a stream legibly.
tabs() {
    tr '|' '\t'
}

# same ACTUAL EXPECTED
same() {
    [[ $1 == "$2" ]] && return
    command diff <(printf '%s\n' "$2") <(printf '%s\n' "$1") >&2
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

# verify GLOB...: runs the corpus's checks of those names, except the ones in wrong-checks.tsv.
verify() {
    needs_corpus
    local glob name reason names=()
    for glob; do
        while read -r name; do
            # shellcheck disable=SC2053 # The right side is a pattern.
            [[ $name == $glob ]] || continue
            reason=$(awk -F'\t' -v name="$name" '$1 == name { print $2 }' "$ROOT/tests/wrong-checks.tsv")
            if [[ $reason ]]; then echo "# left out $name: $reason" >&3; else names+=("$name"); fi
        done < <(sed -nE "s|^== ([^:]*).*|${glob%%/*}/\1|p" "$CORPUS/truth/${glob%%/*}.txt")
    done
    ((${#names[@]})) || { echo "no check is named $*" >&2 && return 1; }
    "$ROOT/../shared/tools/verify" --bin "$BUILD/bin" "${names[@]}" 3>&-
}
