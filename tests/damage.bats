#!/usr/bin/env bats
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr.
# Damaged traces, and the warnings that say when one cannot be trusted.

load helpers
load kineto

# warns FILE WORDS: one warning with these words reaches standard error, once, and the sheets.
warns() {
    tl-perf "$1" >sheets.tl 2>errors
    same "$(grep -cF "$2" errors)" 1
    contains "$(tl-show --summary sheets.tl | tr -s '\n ' ' ')" "${2%% (*}"
}

@test "the corpus's awkward files conform" {
    conform 'awkward-*'
}

@test "raw quotes, backslashes and bytes in names are kept, and --strict refuses them" {
    { op 'pick["rows", "cols"]' 0 1 && op "C:\\data\\" 5 1 && op $'a\tb\033\xff' 10 1 '"x": -nan'; } | trace >t.json
    run -0 --separate-stderr tl-parse t.json
    same "$(grep ^op <<<"$output" | cut -f9-)" 'pick["rows", "cols"]
C:\\data\\
a\tb\x1b�'$'\t''x="-nan"'
    contains "$stderr" 'invalid JSON was repaired (3 places; first at byte 18)'
    run -1 tl-parse --strict t.json
    [[ $output != *'#end'* ]]
}

@test "a quote and a brace in a name do not end its event, whether it is wanted or not" {
    local name
    for name in 'x"} "a" b' 'join("}, {")' 'a"}, b' 'b"}]}' 'c"}], "d"'; do
        { op first 0 1 && frame "$name" 2 1 && op "$name" 4 1 && op last 6 1; } | trace >t.json
        run -0 --separate-stderr tl-parse t.json
        same "$(grep ^op <<<"$output" | cut -f3,9)" $'0\tfirst\n2\t'"$name"$'\n3\tlast'
        [[ $stderr != *unreadable* ]]
    done
}

@test "an event may end with its name" {
    { echo '{"ph": "i", "name": "mark"}' && echo '{"name": "b", "pid": 1, "tid": 1, "ph": "X", "cat": "cpu_op", "ts": 0, "dur": 1}' &&
        echo '{"ph": "i", "name": "mark"}'; } | trace | sed 's/^]}/], "host": {"name": "h", "pid": 1}}/' >t.json
    same "$(tl-parse --strict t.json | grep ^op | cut -f3,9)" $'1\tb'
}

@test "valid text is never repaired, however odd" {
    op 'µ' 0 1 "\"a\": \"b\", \"$(printf 'k%.0s' {1..3000})\": 1, \"ph\": \"x\"" | trace >t.json
    contains "$(tl-parse --strict t.json)" $'\ta="b"\tkkk'
}

@test "an odd quote in every frame of a long trace loses nothing" {
    gzip -dc "$SAMPLE" | sed 's/nn.Module: /19" /' | gzip >t.json.gz
    same "$(tl-perf t.json.gz | rows)" "$(tl-perf "$SAMPLE" | rows)"
}

@test "an event beyond repair is left out, and the next is read" {
    small_trace | sed 's/"ts": 130, "dur": 20, .*/"ts": 13 @@ {"/' >t.json
    warns t.json 'unreadable text was left out (1 place'
    same "$(cell gpu_timeline busy_time 'time ms' <sheets.tl)" 0.042
}

@test "after damage, reading goes on at the next event, whatever its keys' order" {
    local rest='"pid": 1, "tid": 1, "ph": "X", "cat": "cpu_op", "ts": 5, "dur": 1'
    cat >t.json <<END
[{"name": "a", $rest},
 {"name": "lost", "ts": 1 2 "args": {"name": "inner"}},
 {"args": {}, "name": "b", $rest},
 {"name": "c", $rest}]
END
    same "$(tl-parse t.json | grep ^op | cut -f3,9)" $'0\ta\n2\tb\n3\tc'
}

@test "an array that is never closed does not take the later events with it" {
    local count
    for count in 2 3000; do
        { echo '{"ph": "X", "cat": "cpu_op", "name": "cut", "pid": 1, "args": {"Input Dims": [[1, 2'
            seq "$count" | sed "s/.*/$(op later '&' 1)/"; } | trace | sed '$s/.*/], "traceName": "t"}/' >t.json
        run -0 --separate-stderr tl-parse t.json
        same "$(grep -c ^op <<<"$output")" "$count"
        contains "$stderr" 'unreadable text was left out (1 place'
        [[ $stderr != *truncated* ]]
    done
    echo '[{"ph": "X", "cat": "cpu_op", "ts": 0, "dur": 1, "args": {"a": [{"ph": 1}]}, "name": "µ"}]' >valid.json
    contains "$(tl-parse --strict valid.json)" 'a=[{"ph":1}]'
}

@test "nor are the members of later events taken for its strings" {
    local rest='"cat": "cpu_op", "dur": 1, "name": "later", "ph": "X", "pid": 1, "tid": 1, "ts": 0'
    printf '%s\n' '{"args": {"Input type": ["float' "{$rest}" "{$rest}" \
        "{\"args\": {\"Input type\": [\"float\"]}, $rest}" | trace >t.json
    run -0 --separate-stderr tl-parse t.json
    same "$(grep -c ^op <<<"$output")" 3
    contains "$stderr" 'unreadable text was left out (1 place'
}

@test "stray closing brackets lose no later event, in an object or a bare array" {
    local stray
    for stray in '}' '}]' '}}3' '}}}}'; do
        { op a 0 1 | sed "s/\$/$stray/" && op b 2 1; } | trace >object.json
        sed '1s/.*/[/; $s/.*/]/' object.json >array.json
        for file in object.json array.json; do
            run -0 --separate-stderr tl-parse "$file"
            same "$(grep ^op <<<"$output" | cut -f9)" $'a\nb'
            contains "$stderr" 'unreadable text was left out (1 place'
        done
    done
}

@test "a second trace after the first is not passed over in silence" {
    { small_trace && small_trace; } >t.json
    warns t.json 'text after the end of the trace'
}

@test "the tail of a longer trace that was overwritten is no part of the new one" {
    { op new 0 1 | trace && echo ", $(op old 2 1)]}"; } >t.json
    run -0 --separate-stderr tl-parse t.json
    same "$(grep ^op <<<"$output" | cut -f9)" new
    contains "$stderr" 'text after the end of the trace'
}

# cut_everywhere FILE: each of 200 cuts warns, or fails with the cause if it holds no event yet.
cut_everywhere() {
    local size cut status
    size=$(($(wc -c <"$1") - 2))
    for cut in {1..200}; do
        head -c $((size * cut / 200)) "$1" >part
        status=0
        tl-parse part >events.tl 2>errors || status=$?
        grep -q truncated errors
        [[ $status == 1 || $(tail -n 1 events.tl) == '#end' ]]
        ((status <= 1))
    done
}

@test "a trace cut at 200 offsets always says that it is truncated" {
    cut_everywhere "$SAMPLE"
}

@test "so does a real one, as plain text" {
    needs_corpus
    gzip -dc "$TRACES/pytorch/h100-bert.json.gz" >whole.json
    cut_everywhere whole.json
}

@test "a wrong checksum is an error, in any format and through a pipe" {
    small_trace >t.json
    { cat "$DATA"/rocprof/*_results.json && printf '%600000s' ''; } >rocprof.json
    local file
    for file in t.json rocprof.json; do
        { gzip <"$file" | head -c -8 && printf ABCDEFGH; } >t.gz
        run -1 --separate-stderr tl-perf t.gz
        contains "$stderr" 'its checksum is wrong'
        [[ $output != *'#end'* && $stderr != *truncated* ]]
        run -1 bash -c 'gzip <t.gz | tl-perf'
        contains "$output" 'its checksum is wrong'
    done
}

@test "events with impossible times are left out and counted" {
    { launch 1 0 good 10 5 && launch 2 2 lost 0 0 && launch 3 4 backwards 20 -35
        echo '{"ph": "B", "cat": "cpu_op", "name": "open", "pid": 1, "tid": 1, "ts": 0}'; } | trace >t.json
    warns t.json 'no usable timestamp were left out (1 event; first: event 3, lost)'
    warns t.json 'negative or unreadable duration were left out (1 event; first: event 5, backwards)'
    warns t.json 'begin and end marks with no partner'
    same "$(cell gpu_timeline total_time 'time ms' <sheets.tl)" 0.005
}

@test "each doubt about a trace gives its count, its time and a remedy" {
    { launch 1 0 a 10 5 && event kernel stray 20 3; } | trace >t.json
    warns t.json 'unlinked GPU events have no launch and belong to no op (1 event, 0.003 ms); they count'
    { op aten::mm 0 5 && launch 1 1 a 10 5; } | trace >t.json
    warns t.json 'ops have no shapes, so there are no FLOPs or rooflines (1 op, 0.005 ms); record with record_shapes=True'
    { launch 1 0 runaway 10 9000 && launch 2 2 b 20 5 && launch 3 4 c 30 5; } | trace >t.json
    warns t.json 'were ended where the next begins (1 kernel, 8.990 ms; first: event 1, runaway)'
    { event user_annotation 'ProfilerStep#1' 0 10 && launch 1 1 a 10 5 && event user_annotation 'ProfilerStep#2' 10 10; } | trace >t.json
    warns t.json 'steps have no GPU event (1 step, 0.010 ms; first: ProfilerStep#2)'
    { event cuda_runtime hipGraphLaunch 0 1 '"correlation": 1' && event kernel a 10 90 '"correlation": 1' && launch 2 2 b 100 10; } | trace >t.json
    warns t.json 'behind most of the GPU time (1 replay, 0.090 ms; 90% of GPU time)'
    { launch 1 0 a 10 5 && launch 1 0 a 20 5 | sed 's/"pid": 1/"pid": 2/'; } | trace >t.json
    warns t.json 'several launches share a correlation id'
    op aten::mm 0 5 | trace >t.json
    warns t.json 'the trace has no GPU event'
}

@test "a sound trace draws no warning, nor do kernels whose ends overlap" {
    run -0 --separate-stderr tl-perf "$SAMPLE"
    same "$stderr" ''
    { launch 1 0 a 10 5 && launch 2 2 b 14 5; } | trace >t.json
    run -0 --separate-stderr tl-perf t.json
    same "$stderr" ''
}

@test "a warning is printed once, however many times the stream is linked" {
    { launch 1 0 a 10 5 && event kernel stray 20 3; } | trace >t.json
    { tl-parse t.json | tl-tree | tl-tree | tl-perf >sheets.tl; } 2>errors
    same "$(wc -l <errors) $(grep -c '^#warning' sheets.tl)" '1 1'
}

@test "escape sequences in names reach no terminal raw" {
    launch 1 0 $'k\033[2J\xc2\x9b' 10 -5 | trace >$'t\033.json'
    run tl-parse --raw $'t\033.json'
    [[ $output != *$'\033'* && $output != *$'\xc2\x9b'* ]]
    contains "$output" 'k\x1b[2J\xc2\x9b'
}
