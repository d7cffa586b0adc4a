# Shared by the tests of rocprofv3's formats and reports: `load rocprof`.

# One small run, in each format.
RUN=$DATA/rocprof

# A .pftrace file from the text on standard input; see data/perfetto.proto.
pftrace() {
    protoc-c --encode=Trace --proto_path="$DATA" perfetto.proto
}

# Writes run.db and run.pftrace.
make_run() {
    sqlite3 run.db <"$RUN/run_results.sql"
    pftrace <"$RUN/run_results.pftrace.txt" >run.pftrace
}

# events KINDS [TAG...]: kind, pid, tid, start, duration, name and these tags, joined by |.
events() {
    KINDS=$1 TAGS="$(IFS=,; echo "${*:2}")" awk -F'\t' '
        BEGIN { count = split(ENVIRON["TAGS"], keys, ",") }
        $1 ~ "^(" ENVIRON["KINDS"] ")$" {
            line = $1 "|" $5 "|" $6 "|" $7 "|" $8 "|" $9
            for (k = 1; k <= count; k++) {
                value = ""
                for (i = 10; i <= NF; i++)
                    if (index($i, keys[k] "=") == 1) value = substr($i, length(keys[k]) + 2)
                line = line "|" value
            }
            print line
        }'
}

# The count and the summed nanoseconds of the events of one kind on standard input.
total() {
    awk -F'\t' -v kind="$1" '$1 == kind { count++; sub(/\./, "", $8); sum += $8 }
        END { printf "%d %.0f\n", count, sum }'
}

# Each GPU event of a tree on standard input, after the process, thread and name of its launch.
launches() {
    awk -F'\t' '$1 == "api" { call[$3] = $5 "|" $6 "|" $9 }
        $1 ~ /^(kernel|memcpy|memset)$/ { print call[$4] "|" $9 }' | LC_ALL=C sort
}
