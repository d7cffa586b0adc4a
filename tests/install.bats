#!/usr/bin/env bats

load helpers
load kineto

# make_here TARGET [VARIABLE=VALUE]...: with the build that is under test, as it stands.
make_here() {
    make -s -C "$ROOT" -o all BUILD="$BUILD" "$@"
}

@test "an installed tl needs nothing of the checkout, and uninstall removes it all" {
    make_here install DESTDIR="$PWD/stage dir" PREFIX=/opt/tl
    local prefix="$PWD/stage dir/opt/tl"
    run ! compgen -G "$prefix/bin/TraceLens_*"
    [[ -f $prefix/share/man/man5/tl-stream.5 && -f $prefix/share/doc/tl/docs/cookbook.md ]]
    ln -s "$prefix/bin/tl-report" report
    PATH=/usr/bin:/bin ./report -q -o out "$SAMPLE"
    grep -q '^aten::mm,' out/ops_summary.csv

    make_here install-compat DESTDIR="$PWD/stage dir" PREFIX=/opt/tl
    PATH=/usr/bin:/bin "$prefix/bin/TraceLens_generate_perf_report_pytorch" --profile_json_path "$SAMPLE" --output_csvs_dir old
    grep -q '^aten::mm,' old/ops_summary.csv
    make_here uninstall DESTDIR="$PWD/stage dir" PREFIX=/opt/tl
    same "$(find "$prefix" -type f)" ''
}

# compile SOURCE PROGRAM: against an installed libtl.
compile() {
    local flags
    make_here install PREFIX="$PWD/prefix"
    read -ra flags < <(PKG_CONFIG_PATH=prefix/lib/pkgconfig pkg-config --cflags --libs tl)
    cc -Wall -Wextra -Werror ${TL_SANITIZE:+-fsanitize=$TL_SANITIZE} -o "$2" "$1" "${flags[@]}"
}

@test "the example filter builds against the installed library, and models its op" {
    compile prefix/share/tl/examples/new-op.c new-op
    { op demo::gated_mlp 0 10 '"Input Dims": [[1000, 100], [500, 100]]' && launch 1 1 k 20 3; } | trace >t.json
    same "$(./new-op t.json | tl-perf | columns GatedMLP 'param: tokens' GFLOPS_first 'TFLOPS/s_mean')" '1000|0.3|100.0'
    run -1 ./new-op < <(tl-parse t.json | head -n -1)
    contains "$output" 'no #end line'
}

@test "a filter in C reads tags, drops events and fails at a line" {
    cat >f.c <<'END'
#include <string.h>
#include <tl.h>
int main(int argc, char **argv) {
    tl_filter *filter = tl_filter_open(argv, "A test.", argc > 0 ? TL_WANT_TREE : 0);
    for (const tl_item *event; (event = tl_filter_next(filter));) {
        const char *op = tl_filter_tag(filter, "op");
        if (op && strcmp(op, "aten::relu") == 0)
            tl_filter_drop(filter);
        if (event->dur_ns > 30000)
            tl_filter_fail(filter, "too slow");
    }
    return tl_filter_close(filter);
}
END
    compile f.c f
    same "$(small_trace | ./f | busy)" 0.03
    run -1 ./f < <(small_trace | sed 's/"dur": 30/"dur": 31/' | tl-tree)
    same "$output" 'f: standard input:7: too slow'
}

@test "bash completes options and their choices" {
    # shellcheck source=/dev/null
    source "$BUILD/completions/tl-perf"
    _tl_perf tl-perf --topk-r tl-perf
    same "${COMPREPLY[*]}" --topk-roofline-ops
    _tl_perf tl-perf tr --ops
    same "${COMPREPLY[*]}" tracelens
}

@test "every completion is valid in its shell" {
    for file in "$BUILD"/completions/_*; do
        zsh -n "$file"
        bash -n "${file%/*}/${file##*/_}"
    done
    contains "$(cat "$BUILD/completions/_tl-parse")" "'*-o+[write to FILE, replacing it only on success]:FILE:_files'"
}

@test "every program has a man page that covers every option" {
    local program option missing=()
    for program in "$BUILD"/bin/tl-*; do
        program=${program##*/}
        "$program" --help | grep -q '^Example' || missing+=("$program: an example")
        for option in $("$program" --list-options | cut -f1); do
            [[ $option == help || $option == version ]] ||
                grep -qE -- "Fl -$option( |\$)" "$ROOT/man/$program.1" ||
                { [[ $program == tl-report ]] && grep -qE -- "Fl -$option( |\$)" "$ROOT/man/tl-perf.1"; } ||
                missing+=("$program --$option")
        done
    done
    same "$(printf '%s\n' "${missing[@]}")" ''
}

@test "the library exports what tl.h declares, and nothing else" {
    same "$(nm -g --defined-only "$BUILD/lib/libtl.a" | awk 'NF == 3 && $3 ~ /^tl_/ { print $3 }' | sort)" \
        "$(grep -o 'tl_filter_[a-z_]*(' "$ROOT/lib/tl.h" | tr -d '(' | sort -u)"
}
