#!/usr/bin/env bats
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr.

load helpers
load kineto

@test "an event becomes a line with exact times and short names for common args" {
    op aten::mm 1712195495519689.047 52.4 "$MM"', "External id": 5, "Ev Idx": 9, "flops": 3, "a=b": {"c": [1]}' |
        trace >t.json
    same "$(tl-parse t.json | grep -v '^#')" "$(tabs <<'END'
op|0|0|.|1|1|1712195495519689.047|52.400|aten::mm|ext=5|dims=[[32,64],[64,16]]|types=["float","float"]|arg.flops=3|a\x3db={"c":[1]}
END
)"
}

@test "a source lies between #tl and #end, with its devices and names" {
    tl-parse "$SAMPLE" >t.tl
    same "$(head -n 1 t.tl)" $'#tl\tv1\t0'
    same "$(tail -n 1 t.tl)" '#end'
    contains "$(cat t.tl)" $'#device\t0\tid=0\tname="NVIDIA H100 80GB HBM3"\tnumSms=132'
    contains "$(cat t.tl)" $'#thread\t0\tpid=4200\ttid=4231\tname="pt_autograd_0"'
    contains "$(cat t.tl)" $'\tworld_size=2'
}

@test "frames, allocations and flows are left out unless asked for, but keep their uids" {
    kinds() { tl-parse "$@" "$SAMPLE" | grep -v '^#' | cut -f1 | LC_ALL=C sort -u | xargs; }
    same "$(kinds)" 'api kernel memcpy op range'
    same "$(kinds --frames --memory)" 'api kernel mem memcpy op py range'
    same "$(kinds --only kernel --only range)" 'kernel range'
    same "$(kinds --only kernel,range)" 'kernel range'
    same "$(tl-parse "$SAMPLE" | grep ^op)" "$(tl-parse --frames --memory "$SAMPLE" | grep ^op)"
}

@test "--raw carries every element unchanged" {
    same "$(tl-parse --raw "$SAMPLE" | sed -n 's/.*\traw=//p' | jq -c . | cksum)" \
        "$(gzip -dc "$SAMPLE" | jq -c '.traceEvents[]' | cksum)"
}

@test "the rank comes from --rank, the event, the metadata, the name, and then the place" {
    ranks() { tl-parse "$@" | awk -F'\t' '$9 == "aten::mm" { print $2 }' | xargs; }
    small_trace >plain.json
    cp plain.json job-rank_5.json
    sed '1s/{/{"distributedInfo": {"rank": 3}, /' plain.json >rank6.json
    sed 's/"args": {/&"rank": 9, /' rank6.json >fused.json
    same "$(ranks fused.json rank6.json job-rank_5.json plain.json)" '9 3 5 3'
    same "$(ranks --rank 2 fused.json rank6.json)" '2 2'
}

@test "an arg named rank on just some events is an ordinary arg" {
    { op first 0 1 && op second 5 1 '"rank": 4'; } | trace >t.json
    same "$(tl-parse t.json | grep ^op | cut -f2 | xargs)" '0 0'
}

@test "gzip, several members, UTF-16 and standard input all read the same" {
    small_trace | sed 's/gemm/gemm_µ😀/' >t.json
    local wanted
    wanted=$(tl-parse t.json | grep -v '^#')
    gzip -c t.json >packed.json
    { head -c 101 t.json | gzip && gzip </dev/null && tail -c +102 t.json | gzip; } >members.gz
    { printf '\xff\xfe' && iconv -f UTF-8 -t UTF-16LE t.json; } >little.json
    { printf '\xfe\xff' && iconv -f UTF-8 -t UTF-16BE t.json; } | gzip >big.gz
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' t.json; } >bom.json
    for file in packed.json members.gz little.json big.gz bom.json; do
        same "$(tl-parse --strict "$file" | grep -v '^#')" "$wanted"
    done
    same "$(gzip -c t.json | tl-parse | grep -v '^#')" "$wanted"
}

@test "zstd is read, or refused with the remedy by a build without it" {
    small_trace | zstd -q >t.zst
    run --separate-stderr tl-parse t.zst
    if grep -q TL_HAVE_ZSTD "$BUILD/flags"; then
        same "$(busy <<<"$output")" 0.042
    else
        same "$status" 1
        contains "$stderr" 'zstd -dc'
    fi
}

@test "old spellings, quoted times, and B and E pairs are read" {
    trace >t.json <<'END'
{"ph": "B", "cat": "Operator", "name": "outer", "pid": "job", "tid": "1", "ts": "10.5"}
{"ph": "B", "cat": "Runtime", "name": "cudaLaunchKernel", "pid": "job", "tid": 1, "ts": 11, "args": {"external id": 4}}
{"ph": "E", "pid": "job", "tid": 1, "ts": 12}
{"ph": "E", "pid": "job", "tid": 1, "ts": 20, "args": {"late": true}}
{"ph": "X", "cat": "Kernel", "name": "k", "pid": 0, "tid": "stream 7", "ts": 3e1, "dur": "2", "args": {"external id": 4}}
END
    same "$(tl-parse --strict t.json | grep -v '^#')" "$(tabs <<'END'
api|0|1|.|job|1|11.000|1.000|cudaLaunchKernel|ext=4
op|0|0|.|job|1|10.500|9.500|outer|late=true
kernel|0|4|.|0|stream 7|30.000|2.000|k|ext=4
END
)"
    same "$(tl-tree t.json | parents)" 'outer< cudaLaunchKernel<outer k<cudaLaunchKernel'
}

@test "ids that a data frame made into 7.0 still link" {
    same "$(small_trace | sed -E 's/("correlation": [0-9]+)/\1.0/' | busy)" 0.042
}

@test "a program that is handed no trace says so once" {
    echo 'some notes' >notes.txt
    run -1 tl-xlsx -o r.xlsx notes.txt
    same "${#lines[@]} ${output%%:*}" '1 tl-xlsx'
    run -1 tl-perf notes.txt
    same "${#lines[@]} ${output%%:*}" '1 tl-perf'
}

@test "MTIA's device events are told apart by name" {
    { event mtia_runtime run 0 1 && for name in dma_request event_wait pe_exe; do event mtia_ccp_events "$name" 5 1; done; } | trace >t.json
    same "$(tl-parse t.json | grep -v '^#' | cut -f1 | xargs)" 'api memcpy sync kernel'
}

@test "a file that is no trace is told what it is and what to do" {
    small_trace >t.json
    cp t.json t.txt
    zip -q archive.zip t.txt
    tar -czf archive.tgz t.json
    mkdir folder
    echo '<!DOCTYPE html><html>Sign in</html>' >page.json
    printf 'version https://git-lfs.github.com/spec/v1\noid sha256:0\n' >pointer.json.gz
    printf 'NVIDIA Tegra Profiler Report \0' >run.nsys-rep
    echo '{"nodes": []}' >other.json
    { echo '// my run' && cat t.json; } >commented.json
    : >nothing.json
    while read -r file words; do
        run -1 --separate-stderr tl-parse "$file"
        contains "$stderr" "tl-parse: $file: "
        contains "$stderr" "$words"
        same "$output" ''
    done <<'END'
archive.zip unzip
archive.tgz tar -xf
folder a folder
page.json HTML page
pointer.json.gz git lfs pull
run.nsys-rep nsys export
other.json no traceEvents
commented.json it begins '// my run
nothing.json empty
absent.json No such file
END
}

@test "bad usage exits 2, and --help shows an example" {
    run -2 tl-parse --no-such-option
    run -2 tl-parse --rank many
    run -2 tl-parse --only kernels
    run -0 tl-parse --help
    contains "$output" 'tl-parse trace.json.gz | tl-tree'
}
