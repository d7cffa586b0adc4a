# Shared by the tests of op models: `load models`.

export BF16='"c10::BFloat16"'

# figure LABEL: its value in the calculator's answer, on standard input.
figure() {
    LABEL="$1: " awk 'index($0, ENVIRON["LABEL"]) == 1 { print substr($0, length(ENVIRON["LABEL"]) + 1) }'
}

# costs FLOPS/BYTES OP DIMS [OPTION]...
costs() {
    local answer
    answer=$(tl-model "$2" --dims "${@:3}") || return
    same "$2 $(figure FLOPs <<<"$answer")/$(figure Bytes <<<"$answer")" "$2 $1"
}

# launches: for each line NAME|KERNEL|TAG... on standard input, an op with a kernel of 10 us.
launches() {
    awk -F'|' -v OFS='\t' '{
        start = NR * 100
        tags = ""
        for (i = 3; i <= NF; i++)
            tags = tags "\t" $i
        print "op", 0, 3 * NR, ".", 1, 1, start ".000", "50.000", $1 tags
        print "api", 0, 3 * NR + 1, ".", 1, 1, start + 1 ".000", "5.000", "cudaLaunchKernel", "corr=" NR
        print "kernel", 0, 3 * NR + 2, ".", 0, 7, start + 20 ".000", "10.000", $2, "corr=" NR
    }'
}

# op_tags KEY...: the values of these tags on each op line of standard input, joined by |.
op_tags() {
    KEYS=$* awk -F'\t' '
        BEGIN { count = split(ENVIRON["KEYS"], keys, " ") }
        $1 == "op" {
            for (k = 1; k <= count; k++) {
                value = ""
                for (i = 10; i <= NF; i++)
                    if (index($i, keys[k] "=") == 1)
                        value = substr($i, length(keys[k]) + 2)
                printf "%s%s", value, k < count ? "|" : "\n"
            }
        }'
}

# product M N K [KERNEL]: a line for `launches`, of a bf16 aten::mm.
product() {
    echo "aten::mm|${4:-gemm}|dims=[[$1,$3],[$3,$2]]|types=[$BF16,$BF16]"
}
