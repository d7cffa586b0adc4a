# Small call trees for the tests of tl-diff and tl-compare: `load call-trees`.

# tree WORDS: a stream of events. NAME[ opens a host node and ] closes it; NAME=DUR is a GPU event,
# which gets a cudaLaunchKernel unless it is in a runtime call; +N is N µs of idle GPU. A name with
# .py or nn.Module is a frame, one that starts with cu or hip a runtime call. ~ stands for a blank.
tree() {
    printf '%s\n' "$1" | awk '
        function put(kind, tid, start, dur, name, tags) {
            print kind, 0, uid++, ".", 1, tid, start ".000", sprintf("%.3f", dur), name tags
        }
        function begin(name) {
            names[++depth] = name
            starts[depth] = ++clock
            kinds[depth] = name ~ /\.py|nn\.Module/ ? "py" : name ~ /^(cu|hip)/ ? "api" : "op"
        }
        function end(  tags) {
            tags = kinds[depth] == "api" ? "\tcorr=" starts[depth] : ""
            put(kinds[depth], 1, starts[depth], ++clock - starts[depth], names[depth], tags)
            depth--
        }
        function gpu(name, dur,  bare) {
            bare = kinds[depth] != "api"
            if (bare) begin("cudaLaunchKernel")
            put(name ~ /^Memset/ ? "memset" : "kernel", 7, 1000000 + gpu_clock, dur, name,
                "\tcorr=" starts[depth])
            gpu_clock += dur
            if (bare) end()
        }
        BEGIN { OFS = "\t"; print "#tl", "v1", 0 }
        {
            for (i = 1; i <= NF; i++) {
                word = $i
                gsub(/~/, " ", word)
                if (word == "]") end()
                else if (word ~ /\[$/) begin(substr(word, 1, length(word) - 1))
                else if (word ~ /^\+/) gpu_clock += word
                else if (split(word, part, "=") == 2) gpu(part[1], part[2])
            }
        }
        END { print "#end" }'
}

# pair WORDS WORDS: writes a.tl and b.tl.
pair() {
    tree "$1" >a.tl
    tree "$2" >b.tl
}

# at_terminal COMMAND: what the command shows on a terminal.
at_terminal() {
    NO_COLOR=1 SHELL=$BASH script -qec "stty cols 200; $1 2>/dev/null" /dev/null </dev/null | tr -d '\r'
}
