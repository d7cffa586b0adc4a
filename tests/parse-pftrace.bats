#!/usr/bin/env bats
# tl-parse on Perfetto traces and their JSON form.
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr.

load helpers
load rocprof

THREAD='packet { sequence: 1 track { uuid: 1 thread { pid: 7 tid: 8 } } }'

# parse TAG...: the events of the packets on standard input, after a thread's track.
parse() {
    { echo "$THREAD"; cat; } | pftrace >t.pftrace
    tl-parse t.pftrace 2>warnings | events '[a-z]+' "$@"
}

# The bytes on standard input as a string of the text format.
quoted() {
    printf '"%s"' "$(od -An -v -to1 | tr -d '\n' | tr ' ' '\134')"
}

deflate() {
    python3 -c 'import sys, zlib; sys.stdout.buffer.write(zlib.compress(sys.stdin.buffer.read()))'
}

@test "ends close begins innermost first, in time order" {
    same "$(parse <<'END'
packet { time: 9000 event { type: END track: 1 } }
packet { time: 2000 event { type: BEGIN track: 1 name: "inner" } }
packet { time: 1000 event { type: BEGIN track: 1 name: "outer" } }
packet { time: 3000 event { type: END track: 1 } }
packet { time: 4000 event { type: INSTANT track: 1 name: "mark" } }
END
    )" 'range|7|8|4.000|0.000|mark
range|7|8|2.000|1.000|inner
range|7|8|1.000|8.000|outer'
    same "$(cat warnings)" ''
}

@test "a slice may stay open over any number of others" {
    awk 'BEGIN {
        print "packet { time: 0 event { type: BEGIN track: 1 name: \"all\" } }"
        for (i = 1; i <= 20000; i++)
            printf "packet { time: %d event { type: BEGIN track: 1 name: \"a\" } } packet { time: %d event { type: END track: 1 } }\n", 2 * i, 2 * i + 1
        print "packet { time: 50000 event { type: END track: 1 } }"
    }' | parse >events.txt
    same "$(grep -c '|0.001|a$' events.txt) $(tail -1 events.txt)" '20000 range|7|8|0.000|50.000|all'
}

@test "marks without a partner are counted" {
    same "$(parse <<<'packet { time: 1 event { type: BEGIN track: 1 name: "open" } }')" ''
    contains "$(cat warnings)" '(1 event; first: open)'
}

@test "incremental clocks, their unit, and the default track" {
    same "$(parse <<'END'
packet { sequence: 2 flags: 1 time: 0 defaults { clock: 64 event { track: 1 } }
         snapshot { clock { id: 6 time: 500000 } clock { id: 64 time: 70 incremental: true unit: 1000 } } }
packet { sequence: 2 time: 2 event { type: BEGIN name: "a" } }
packet { sequence: 2 time: 3 track { uuid: 5 } }
packet { sequence: 2 time: 900000 clock: 6 event { type: INSTANT name: "absolute" } }
packet { sequence: 2 time: 4 event { type: END } }
END
    )" 'range|7|8|900.000|0.000|absolute
range|7|8|502.000|7.000|a'
}

@test "another shared clock is converted, and Unix time is the base" {
    same "$(parse <<'END'
packet { snapshot { clock { id: 3 time: 1000 } clock { id: 6 time: 5000 } clock { id: 1 time: 9005000 } } }
packet { time: 2000 clock: 3 event { type: INSTANT track: 1 name: "a" } }
END
    )" 'range|7|8|6.000|0.000|a'
    contains "$(tl-parse t.pftrace)" base_time=9000000
}

@test "interned strings belong to a sequence, until it is cleared" {
    same "$(parse <<'END' | cut -d'|' -f6 | xargs
packet { sequence: 2 time: 1 event { type: INSTANT name_id: 1 } interned { name { id: 1 text: "a" } } }
packet { sequence: 3 time: 1 event { type: INSTANT name_id: 1 } interned { name { id: 1 text: "b" } } }
packet { sequence: 2 time: 1 event { type: INSTANT name_id: 1 } }
packet { sequence: 2 time: 1 cleared: true event { type: INSTANT name_id: 1 } }
packet { sequence: 2 time: 1 flags: 3 event { type: INSTANT name_id: 1 } interned { name { id: 1 text: "c" } } }
END
    )" 'a b a c'
    contains "$(cat warnings)" '(1 place; first: the packet at byte'
}

@test "after a loss, packets that need the state are skipped until it is cleared" {
    same "$(parse <<'END' | cut -d'|' -f6 | xargs
packet { sequence: 2 flags: 3 dropped: 1 time: 1 event { type: INSTANT name: "first" } }
packet { sequence: 2 flags: 2 dropped: 1 time: 2 event { type: INSTANT name: "lost" } }
packet { sequence: 2 time: 3 event { type: INSTANT name: "stateless" } }
packet { sequence: 2 flags: 2 time: 4 event { type: INSTANT name: "lost" } }
packet { sequence: 2 flags: 3 time: 5 event { type: INSTANT name: "again" } }
END
    )" 'first stateless again'
    contains "$(cat warnings)" '(2 places; the writer dropped packets'
}

@test "a full buffer is reported" {
    parse <<<'packet { statistics { buffer { discarded: 3 } } }'
    contains "$(cat warnings)" --perfetto-buffer-size
}

@test "annotations of every type become tags" {
    same "$(parse a b c d e f g arg.flops <<'END' | cut -d'|' -f7-
packet { time: 1 interned { value { id: 1 text: "tab\t" } } event { type: INSTANT name: "x"
  arg { name: "a" flag: true } arg { name: "b" int: -3 } arg { name: "c" uint: 18446744073709551615 }
  arg { name: "d" real: 0.5 } arg { name: "e" pointer: 255 } arg { name: "f" text_id: 1 }
  arg { name: "g" member { name: "list" item { int: 1 } item { item { text: "s" } } } member { name: "n" } }
  arg { name: "flops" int: 1 } } }
END
    )" 'true|-3|18446744073709551615|0.5|"0xff"|"tab\t"|{"list":[1,["s"]],"n":null}|1'
}

@test "a track that is no thread gets a number, its name and its parent's process" {
    same "$(parse <<'END'
packet { track { uuid: 3 parent: 1 name: "loader" } }
packet { track { uuid: 4 process { pid: 99 } } }
packet { time: 1000 event { type: INSTANT track: 3 name: "a" } }
END
    )" 'range|7|10000001|1.000|0.000|a'
    contains "$(tl-parse t.pftrace)" "$(tabs <<<'pid=7|tid=10000001|name="loader"')"
}

@test "a call that takes an agent is no kernel, nor is an allocation" {
    same "$(parse domain <<'END' | cut -d'|' -f1,7 | xargs
packet { time: 1 event { type: INSTANT cat: "hsa_api" name: "hsa_agent_get_info" arg { name: "agent" int: 2 } } }
packet { time: 1 event { type: INSTANT cat: "memory_allocation" name: "a" arg { name: "agent" int: 2 } } }
packet { time: 1 event { type: INSTANT name: "k" arg { name: "agent" int: 2 } } }
END
    )" 'api|hsa range| kernel|'
}

@test "compressed packets are read in place" {
    make_run
    echo "packet { deflated: $(deflate <run.pftrace | quoted) }" | pftrace >packed.pftrace
    same "$(tl-parse --strict packed.pftrace | events '[a-z]+')" "$(tl-parse run.pftrace | events '[a-z]+')"
}

@test "so are packets compressed with zstd" {
    needs_zstd
    make_run
    zstd -q run.pftrace
    echo "packet { zstd: $(quoted <run.pftrace.zst) }" | pftrace >packed.pftrace
    same "$(tl-parse --strict packed.pftrace | total kernel)" '2 100000'
}

@test "a compressed packet that is corrupt or expands without end costs only itself" {
    make_run
    for bytes in '"x\234nonsense"' "$(head -c 70000000 /dev/zero | deflate | quoted)"; do
        { echo "packet { deflated: $bytes }" | pftrace; cat run.pftrace; } >bad.pftrace
        run -0 --separate-stderr tl-parse bad.pftrace
        same "$(total kernel <<<"$output")" '2 100000'
        contains "$stderr" 'the packet at byte 0'
    done
}

@test "a cut file gives the whole packets with a warning, or an error with the offset" {
    make_run
    head -c -100 run.pftrace >cut.pftrace
    run -0 --separate-stderr tl-parse cut.pftrace
    same "$(total kernel <<<"$output")" '1 2840'
    contains "$stderr" truncated
    head -c 60 run.pftrace >cut.pftrace
    run -1 tl-parse cut.pftrace
    contains "$output" 'cut.pftrace:byte 29: the file is truncated before its first event'
}

@test "an absurd length stops the reading, and allocates nothing" {
    make_run
    size=$(wc -c <run.pftrace)
    printf '\n\xff\xff\xff\xff\xff\xff\xff\x7fabc' >>run.pftrace
    run -0 --separate-stderr tl-parse run.pftrace
    same "$(total kernel <<<"$output")" '2 100000'
    contains "$stderr" "everything from byte $size on"
}

@test "JSON: annotations give exact times and the true thread" {
    cat >t.json <<'END'
{"traceEvents": [
{"ph": "M", "cat": "__metadata", "name": "process_name", "pid": 11789, "args": {"name": "app"}},
{"ph": "b", "cat": "hip_api", "name": "hipLaunchKernel", "pid": 11789, "tid": 11789, "ts": 1, "id2": {"local": "0x1"},
 "args": {"begin_ns": 1999, "delta_ns": 2500, "tid": 11801, "corr_id": 5}},
{"ph": "e", "cat": "hip_api", "name": "hipLaunchKernel", "pid": 11789, "tid": 11789, "ts": 4, "id2": {"local": "0x1"}, "args": {}},
{"ph": "b", "cat": "kernel_dispatch", "name": "k.kd", "pid": 11789, "ts": 7, "id2": {"local": "0x2"}, "args": {"agent": "Agent-2"}},
{"ph": "e", "cat": "kernel_dispatch", "name": "k.kd", "pid": 11789, "ts": 9, "id2": {"local": "0x2"}, "args": {}},
{"ph": "s", "cat": "hip_api", "name": "flow", "pid": 11789, "ts": 2, "id": 1}]}
END
    same "$(tl-parse --strict t.json | events '[a-z]+' corr)" 'api|11789|11801|1.999|2.500|hipLaunchKernel|5
kernel|2|0|7.000|2.000|k|'
}

@test "JSON: ts and dur are microseconds however large, and other spellings are known" {
    cat >t.json <<'END'
[{"ph": "X", "cat": "gpu_activity", "name": "n", "pid": 1, "ts": 20000000000.25, "dur": 50.5,
  "args": {"CorrId": 9, "correlation_id": "4", "agent": "gpu_6", "gpuId": 3, "funcName": "f", "symbol": "s"}}]
END
    same "$(tl-parse t.json | events kernel corr)" 'kernel|3|0|20000000000.250|50.500|s|4'
}
