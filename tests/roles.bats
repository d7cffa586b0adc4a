#!/usr/bin/env bats
# Readers of sheets go by the roles and units of the #fields line, not by titles.

load helpers

# Calls the columns of every sheet c1, c2 and so on. A parameter keeps its title, which names it.
retitle() {
    awk 'BEGIN { FS = OFS = "\t" }
        $1 == "#sheet" { for (i = 3; i <= NF; i++) if ($i !~ /^param: /) $i = new[$2, $i] = "c" i - 2 }
        $1 == "#fields" {
            for (i = 3; i <= NF; i++) {
                title = $i
                sub(/=[^=]*$/, "", title)
                if ((substr($2, 7), title) in new) $i = new[substr($2, 7), title] substr($i, length(title) + 1)
            }
        }
        1'
}

# Makes old/r and new/r: one report, with its titles and with others.
both_reports() {
    mkdir old new
    tl-perf --enable-kernel-summary --gpu H100 "$SAMPLE" | tl-show --pass -o /dev/null >old/r
    retitle <old/r >new/r
    same "$(grep -P '^#sheet\tgpu_timeline' new/r)" "$(tabs <<<'#sheet|gpu_timeline|c1|c2|c3')"
}

# SHEET|TITLE|ROLE,STATISTIC,UNIT for each column of the sheets on standard input that has a role.
# The statistics up to `sum` all give a row's own value, and readers do not tell them apart.
roles() {
    tl-show --pass -o /dev/null | awk -F'\t' '$1 == "#fields" {
        for (i = 3; i <= NF; i++) {
            meaning = $i
            sub(/.*=/, "", meaning)
            title = substr($i, 1, length($i) - length(meaning) - 1)
            sub(/,(key|count|first|sum),/, ",,", meaning)
            if (meaning !~ /^,/) print substr($2, 7) "|" title "|" meaning
        }
    }' | sort
}

# keeps_roles COMMAND...: every role that a title gives to a column of its sheets is the field's own.
keeps_roles() {
    local work
    work=$(mktemp -dp "$BATS_TEST_TMPDIR")
    "$@" >"$work/stream"
    tl-csv -d "$work/csv" "$work/stream"
    rm -f "$work/csv/hip_summary.csv" # its times are the host's under the titles of kernels' times
    tl-parse "$work/csv" | roles >"$work/saved"
    [[ -s $work/saved ]]
    same "$(roles <"$work/stream" | comm -13 - "$work/saved")" ''
}

@test "the summary and the charts do not depend on titles" {
    both_reports
    contains "$(tl-show --summary new/r)" 'by kind of work'
    same "$(tl-show --summary new/r)" "$(tl-show --summary old/r)"
    tl-html --svg old/charts old/r
    tl-html --svg new/charts new/r
    [[ -s new/charts/roofline.svg ]]
    diff -r old/charts new/charts
}

@test "a comparison does not depend on titles" {
    both_reports
    tl-perf --enable-kernel-summary --gpu H100 "$SAMPLE" |
        awk 'BEGIN { FS = OFS = "\t" } $1 == "row" && $2 == "ops_summary" { $6 *= 2 } 1' >slow
    tl-compare --name a --name b slow old/r | grep '^row' >expected
    contains "$(cut -f2 expected | uniq)" GEMM_intersect_b
    tl-compare --name a --name b slow new/r | grep '^row' | diff expected -
}

@test "the rows of an index do not depend on titles" {
    both_reports
    local report table
    for report in old new; do
        tl-index --db "$report.db" add "$report/r" >/dev/null
        for table in trace_summary gpu_timeline_rows op_category_rows op_rows unified_perf_rows kernel_summary; do
            # row_json holds the row under its titles.
            tl-index --db "$report.db" sql "SELECT * FROM $table" | grep '^row' | sed 's/\t{"[^\t]*//'
        done >"$report.rows"
    done
    contains "$(<new.rows)" aten::addmm
    diff old.rows new.rows
}

@test "a time is read in the unit that its field gives" {
    tabs >r <<'END'
#sheet|ops_summary|op|spent
#fields|sheet=ops_summary|op=name,,|spent=gpu_time,sum,s
row|ops_summary|aten::mm|0.25
END
    contains "$(tl-show --summary r)" '250 ms'
}

@test "a report read back from CSV has the roles of its stream" {
    keeps_roles tl-perf --enable-kernel-summary --short-kernel-study --gpu H100 "$SAMPLE"
    keeps_roles tl-path "$SAMPLE"
    keeps_roles tl-advise --sheets "$SAMPLE"
    keeps_roles tl-diff "$SAMPLE" "$SAMPLE"
    keeps_roles tl-compare "$SAMPLE" "$SAMPLE"
}

@test "so have the reports of other profilers, of serving and of collectives" {
    needs_corpus
    cd "$TRACES"
    local layout
    for layout in rocprof hip-activity hip-api; do
        keeps_roles tl-perf --layout "$layout" rocprof/synthetic-rocm7/run_results.pftrace
    done
    for layout in jax jax-analysis jax-stages; do
        keeps_roles tl-perf --layout "$layout" jax/te-attention.xplane.pb
    done
    keeps_roles tl-perf --layout inference inference/synthetic-serving-vllm.json.gz
    keeps_roles tl-nccl --sheet '*' multirank/synthetic-8
}
