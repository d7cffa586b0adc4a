# shellcheck disable=SC2030,SC2031,SC2154

load helpers
load ranks

# The skew and the number of ranks of each synchronising collective.
skews() {
    tl-nccl "$@" | columns nccl_implicit_sync 'skew in start time' ranks_matched | xargs
}

# A stream of the traces in job/, less the collectives of one rank whose number (from 0) matches.
job_without() {
    tl-parse job/* | awk -F'\t' -v rank="$1" -v pattern="^($2)\$" \
        '!($2 == rank && $9 ~ /nccl/ && count++ ~ pattern)'
}

@test "latency, waits and both units of bandwidth" {
    { kernel 0 100 1030 allreduce && kernel 1 125 1000 allreduce; } >in
    same "$(tl-nccl in | columns nccl_implicit_sync collective_id comm_latency 'skew in start time' \
        'earliest arrival rank' avg_wait_time 'skew in end time' rank_0_wait_time rank_1_wait_time \
        'algo bw (10^9 B/s)' 'bus bw (10^9 B/s)')" "0_0|1000.0|25.0|0|12.5|5.0|25.0|0.0|1.0|1.0"
    near "$(tl-nccl in | columns nccl_implicit_sync 'algo bw (GB/s)')" 0.931
}

@test "each type has the size and the bus factor of nccl-tests" {
    local four=('Group size=4' 'Process Group Ranks="[0, 1, 2, 3]"' 'Out msg nelems=1000000')
    for name in allreduce _reduce_scatter_base _allgather_base all_to_all broadcast; do
        kernel 0 $((at += 2000)) 1000 "$name" "${four[@]}"
    done >in
    same "$(tl-nccl in | columns nccl_implicit_sync 'algo bw (10^9 B/s)' 'bus bw (10^9 B/s)' | xargs)" \
        "1.0|1.5 1.0|0.75 4.0|3.0 1.0|0.75"
}

@test "the answer names the late rank, its delay and the share of waiting" {
    late_job 4 2
    same "$(tl-nccl --sheet answer job | columns answer answer)" \
        "Waiting is 60.0% of the time in synchronising collectives: 7.20 ms of 12.00 ms, summed over 4 ranks.
Rank 2 is the straggler: it arrives last in 12 of its 12 synchronising collectives, on average 200.0 us after the other ranks.
Rank 2 waits for its host 199.0 us longer in a step than the others (903.2 us against 704.2 us)."
    contains "$(tl-parse --only kernel job | tl-nccl --sheet answer)" "no launches that would tell of its host"
}

@test "the answer comes first, and options choose the other sheets" {
    late_job 2 1
    script -qec 'tl-nccl job' /dev/null >screen
    contains "$(grep -m1 -i 'rank\|nccl' screen)" "Waiting is 50.0%"
    same "$(tl-nccl job | sheet_names)" \
        "answer nccl_summary_implicit_sync nccl_summary_long nccl_long nccl_implicit_sync straggler_summary clock_offsets"
    same "$(tl-nccl --summary --no-answer job | sheet_names)" \
        "nccl_summary_implicit_sync nccl_summary_long straggler_summary clock_offsets"
    same "$(tl-nccl --top 3 --sheet 'nccl_l*' job | grep -c ^row)" 3
}

@test "files, a folder, a pattern and one stream give the same sheets" {
    late_job 3 1
    echo notes >job/README
    tl-nccl job/rank{2,0,1}.json >expected
    tl-nccl job | cmp - expected
    tl-nccl './**/rank*.json' | cmp - expected
    for file in job/*.json; do tl-parse "$file"; done | tl-nccl | cmp - expected
    tl-parse job/*.json | tl-tree | grep -v ^#warning | tl-nccl | cmp - expected
    tl-fuse job | tl-nccl | grep -v ^#meta | cmp - <(grep -v ^#meta expected)
}

@test "a clock offset is corrected, or else reported" {
    late_job 4 2 0 3000
    run --separate-stderr -0 tl-nccl --recorded-clocks job
    contains "$stderr" "rank 0 by +3.000 ms"
    same "$(columns clock_offsets rank clock_offset_us reference_rank is_off <<<"$output" | xargs)" \
        "0|3000.0|1|True 1|0.0|1|False 2|0.0|1|False 3|0.0|1|False"
    same "$(columns straggler_summary rank <<<"$output" | head -1)" 0
    contains "$output" "Rank 2 is the straggler"
    run --separate-stderr -0 tl-nccl job
    same "$stderr" ""
    same "$(columns straggler_summary rank total_wait_time_us <<<"$output" | xargs)" \
        "2|0.0 0|2400.0 1|2400.0 3|2400.0"
}

@test "offsets carry over groups that share a rank" {
    local other=('Process Group Name="1"' 'Process Group Ranks="[1, 2]"')
    for at in 0 1000 2300; do
        kernel 0 "$at" 100 allreduce
        kernel 1 $((at + 70000)) 100 allreduce
        kernel 1 $((at + 70500)) 100 allreduce "${other[@]}"
        kernel 2 $((at + 90500)) 100 allreduce "${other[@]}"
    done >in
    same "$(tl-nccl in | columns clock_offsets clock_offset_us | xargs)" "-70000.0 0.0 20000.0"
}

@test "a capture that began late gives a warning and no shifted pairs" {
    { for at in 0 1000 2000; do kernel 0 "$at" 100 allreduce; done
      for at in 1000 2000; do kernel 1 "$at" 100 allreduce; done; } >in
    run --separate-stderr -0 skews in
    same "$output" "0.0|1 0.0|2 0.0|2"
    contains "$stderr" "rank 1 has 2 of the 3 in group 0"
}

@test "kernels missing anywhere are matched by time, whatever the clocks" {
    for offset in 0 3000 -1000 86400000; do
        late_job 3 2 1 "$offset"
        for missing in '0|1|2' '9|10|11' '5' '0|4|7|11'; do
            job_without 1 "$missing" >in
            same "$(skews --align-clocks in | tr ' ' '\n' | grep -n '|2$' | xargs)" \
                "$(tr '|' '\n' <<<"$missing" | awk '{ print $1 + 1 ":200.0|2" }' | xargs)"
            same "$(tl-nccl in | columns nccl_long rank | grep -c '^0$')" 12
        done
    done
}

@test "a rhythm that repeats within the clocks' offset does not shift the pairs" {
    kernel 0 0 100 allreduce | awk -F'\t' -v OFS='\t' '{
        for (rank = 0; rank < 2; rank++)
            for (i = 0; i < 200 - rank; i++) {
                $2 = rank
                $7 = 1000 * i + i * i * 37 % 41 * 9 + rank * 50500
                print
            } }' >in
    same "$(tl-nccl in | columns clock_offsets clock_offset_us num_collectives | xargs)" "0.0|199 50500.0|199"
}

@test "captures of equal length that began at different steps are not shifted" {
    late_job 2 1
    job_without 0 '0|1' | awk -F'\t' '!($2 == 1 && $9 ~ /nccl/ && count++ >= 10)' >in
    same "$(tl-nccl in | columns nccl_implicit_sync 'skew in start time' ranks_matched | sort | uniq -c | xargs)" \
        "4 0.0|1 8 200.0|2"
}

@test "kernels that the longest capture lacks still pair with each other" {
    local three=('Group size=3' 'Process Group Ranks="[0, 1, 2]"')
    { for at in 1000 2000 3000 4000; do kernel 0 "$at" 100 allreduce "${three[@]}"; done
      for at in 0 1000 2000; do
          kernel 1 "$at" 100 allreduce "${three[@]}"
          kernel 2 $((at + 10)) 90 allreduce "${three[@]}"
      done; } >in
    same "$(tl-nccl in | columns nccl_implicit_sync collective_id ranks_matched 'skew in start time' | xargs)" \
        "0_1|3|10.0 0_2|3|10.0 0_3|1|0.0 0_4|1|0.0 0_0|2|10.0"
}

@test "sequence numbers decide where every kernel has one" {
    { kernel 0 0 100 allreduce Seq=7 && kernel 0 1000 100 allreduce Seq=8
      kernel 1 5 100 allreduce Seq=8 && kernel 1 1005 100 allreduce Seq=12; } >in
    same "$(tl-nccl in | columns nccl_long rank collective_id | xargs)" "0|0_0 0|0_1 1|0_1 1|0_2"
}

@test "a missing rank, or one without collectives, gives a warning and the rest" {
    late_job 4 2
    rm job/rank1.json
    run --separate-stderr -0 tl-nccl --sheet answer job
    contains "$stderr" "the traces of some ranks are missing (1 rank; rank 1)"
    contains "$output" "code=missing-ranks"
    contains "$output" "Rank 2 is the straggler"
    job_without 3 '.*' >in
    contains "$(tl-nccl --world-size 6 in 2>&1 >/dev/null)" "(3 ranks; rank 1, 4, 5)"
    contains "$(tl-nccl in 2>&1 >/dev/null)" "rank 3 has 0 of the 12"
}

@test "sends and recvs pair up, and do not disturb the numbering" {
    local three=('Group size=3' 'Process Group Ranks="[0, 1, 2]"')
    { kernel 0 0 100 send "${three[@]}" && kernel 1 20 80 recv "${three[@]}"
      kernel 1 230 70 send "${three[@]}" && kernel 2 0 300 recv "${three[@]}"
      for rank in 0 1 2; do kernel "$rank" 1000 100 allreduce "${three[@]}"; done; } >in
    same "$(tl-nccl in | columns nccl_implicit_sync collective_id ranks_matched)" "0_0|3"
    same "$(tl-nccl in | columns nccl_send_recv src_rank dst_rank send_wait_time recv_wait_time \
        comm_latency paired_by | xargs)" "0|1|20.0|0.0|80.0|time 1|2|0.0|230.0|70.0|time"
}

@test "transfers with a known peer pair in order, and those left over are counted" {
    local three=('Group size=3' 'Process Group Ranks="[0, 1, 2]"')
    { kernel 0 0 10 send "${three[@]}" 'Dst Rank=2' && kernel 2 500 10 recv "${three[@]}" 'Src Rank=0'
      kernel 0 20 10 send "${three[@]}" 'Dst Rank=1' && kernel 1 0 30 recv "${three[@]}" 'Src Rank=0'
      kernel 0 900 10 send "${three[@]}" 'Dst Rank=1'; } >in
    run --separate-stderr -0 tl-nccl in
    same "$(columns nccl_send_recv dst_rank send_ts recv_ts <<<"$output" | xargs)" "2|0.0|500.0 1|20.0|0.0"
    contains "$stderr" "have no partner in these traces (1 kernel)"
}

@test "the heatmap scales splits to elements and names global ranks" {
    local pair=('Process Group Ranks="[2, 3]"' 'In msg nelems=1048576')
    { kernel 2 0 100 all_to_allv "${pair[@]}" 'In split size="[256, 768]"'
      kernel 3 0 100 all_to_allv "${pair[@]}"
      kernel 2 500 100 all_to_allv "${pair[@]}" 'In split size="[1, ...]"'
      kernel 3 500 100 all_to_allv "${pair[@]}" 'In split size="[0, 4]"'; } >in
    run --separate-stderr -0 tl-nccl --all2allv-heatmap in
    same "$(columns nccl_all2allv_heatmap src_rank dst_rank total_sent_MB count <<<"$output" | xargs)" \
        "2|2|1.0|1 2|3|3.0|1 3|2|2.0|2 3|3|6.0|2"
    contains "$stderr" "does not fit the group (1 kernel)"
}

@test "every dtype has its size, and an unknown one empty cells" {
    for dtype in Char Float8_e4m3fn ComplexFloat ComplexDouble Strange; do
        kernel 0 $((at += 200)) 100 all_to_allv "dtype=$dtype" 'In msg nelems=1048576'
    done >in
    same "$(tl-nccl in | columns nccl_long 'In msg size (MB)' | tr '\n' ,)" "1.0,1.0,8.0,16.0,,"
    same "$(tl-nccl in | cell nccl_all2allv 0_4 'throughput (GB/s)')" ""
}

@test "counts agree however they are spelled" {
    { kernel 0 0 100 allreduce
      kernel 1 0 100 allreduce 'Group size=2.0' 'In msg nelems="250000"' 'Out msg nelems=2.5e5' 'dtype="Float" '; } >in
    same "$(skews in)" "0.0|2"
}

@test "the summary keeps group sizes apart" {
    for rank in 0 1 2 3; do
        kernel "$rank" 0 100 allreduce 'Group size=4' 'Process Group Name="w"' 'Process Group Ranks=[0,1,2,3]'
    done >in
    { kernel 0 500 10 allreduce && kernel 1 500 10 allreduce; } >>in
    same "$(tl-nccl in | columns nccl_summary_implicit_sync 'Group size' comm_latency_mean | xargs)" "4|100.0 2|10.0"
    same "$(tl-nccl in | columns nccl_long 'Process Group Ranks' | head -1)" "(0, 1, 2, 3)"
}

@test "every metric works, also on all_to_allv" {
    { kernel 0 0 100 all_to_allv && kernel 0 500 300 all_to_allv; } >in
    run --separate-stderr -0 tl-nccl --agg-metrics sum,count --agg-metrics var in
    same "$(columns nccl_summary_all2allv 'wall_time (us)_'{sum,count,mean} 'Total wall_time (us)' <<<"$output")" \
        "400.0|2|<no column>|400.0"
    near "$(columns nccl_summary_all2allv 'wall_time (us)_var' <<<"$output")" 20000
}

@test "node columns use the numbers of a cut list" {
    { kernel 9 0 100 allreduce 'Process Group Ranks="[8, 9, ..., 63]"'
      kernel 9 500 100 allreduce 'Process Group Name="1"' 'Process Group Ranks="[8, 9, ...]"'; } >in
    same "$(tl-nccl --gpus-per-node 8 in | columns nccl_long node_id node_span | xargs)" "1|inter_node 1|intra_node"
    same "$(tl-nccl in | columns nccl_long node_id | uniq)" "<no column>"
}

@test "kernels without args count, as one group of all ranks" {
    tabs >in <<'END'
kernel|0|.|.|0|7|0|30|ncclKernel_AllReduce|corr=1|stream=7
kernel|0|.|.|0|7|50|30|ncclKernel_AllReduce|stream=7
kernel|1|.|.|0|9|20|10|ncclKernel_AllReduce|ext=1|stream=9
kernel|1|.|.|0|9|70|10|ncclKernel_AllReduce|stream=9
END
    same "$(tl-nccl in | columns nccl_summary_long rank 'Process Group Name' dur_sum | xargs)" "0|all|60.0 1|all|20.0"
    same "$(tl-nccl in | columns nccl_summary_implicit_sync 'Collective name' comm_latency_mean \
        'algo bw (GB/s)_mean')" "all_reduce|10.0|<no column>"
    same "$(sed s/ncclKernel_AllReduce/RCCL_kernel/ in | tl-nccl |
        columns nccl_summary_implicit_sync 'Collective name' comm_latency_mean)" "Unknown|10.0"
}

@test "traces without collectives give empty sheets" {
    tabs >in <<<'kernel|0|.|.|0|7|0|30|gemm|corr=1'
    same "$(tl-nccl --no-answer in | sheet_names)" "nccl_summary_implicit_sync nccl_summary_long nccl_long nccl_implicit_sync"
    same "$(tl-nccl in | grep ^row | cut -f3)" "There is no collective kernel in the input."
}

@test "a sheet longer than one batch has every row once" {
    kernel 0 0 1 allreduce | awk -F'\t' -v OFS='\t' '{ for (i = 0; i < 40000; i++) { $7 = 10 * i; print } }' >in
    tl-nccl --sheet nccl_long in | columns nccl_long index_in_group | cmp - <(seq 0 39999)
}

@test "two files of one rank are both named, unless ranks go by place" {
    late_job 2 1
    cp job/rank1.json again.json
    run -1 tl-nccl job again.json
    contains "$output" "again.json: this is rank 1, and so is job/rank1.json"
    same "$(tl-nccl --by-place job/rank1.json job/rank0.json | columns straggler_summary rank | xargs)" "0 1"
}

@test "a mismatch names the collective, the field and both files, and spoils no output" {
    late_job 2 1
    sed -i '/"correlation":6,/s/Float/Half/' job/rank1.json
    echo old >out
    run -1 tl-nccl -o out job
    contains "$output" 'job/rank1.json: mismatch in collective 0_2: its "dtype" is Half on rank 1 but Float on rank 0 (job/rank0.json)'
    same "$(<out)" old
}

@test "what is no trace is named" {
    late_job 2 1
    echo '{"learning_rate": 1}' >job/config.json
    run --separate-stderr -0 tl-nccl job
    contains "$stderr" "passed over JSON that is no profiler trace: job/config.json"
    run -1 tl-nccl job/*
    contains "$output" "job/config.json: this JSON has no traceEvents"
    mkdir empty
    run -1 tl-nccl empty
    contains "$output" "empty: this is a folder with no trace"
    run -1 tl-nccl 'job/*.gz'
    contains "$output" "job/*.gz: no file matches"
}

@test "bad options are usage errors" {
    run -2 tl-nccl --sheet nothing
    run -2 tl-nccl --agg-metrics mode
    run -2 tl-nccl --gpus-per-node 0
}

@test "rank 5 is the straggler of the synthetic job, also with a clock shifted by 3 ms" {
    needs_corpus
    tl-parse --only kernel "$TRACES"/multirank/synthetic-8/* >in
    same "$(tl-nccl in | columns straggler_summary rank pct_arrived_last num_collectives | head -1)" "5|100.0|21"
    for rank in 0 2 5; do
        awk -F'\t' -v OFS='\t' -v rank="$rank" '$1 == "kernel" && $2 == rank { $7 = sprintf("%.3f", $7 + 3000) } 1' in >shifted
        tl-nccl --align-clocks --sheet '*' shifted >out
        near "$(cell clock_offsets "$rank" clock_offset_us <out)" 3000 5
        same "$(columns straggler_summary rank times_arrived_last <out | head -1)" "5|21"
        contains "$(<out)" "Rank 5 is the straggler"
        same "$(columns nccl_send_recv paired_by <out | uniq -c | xargs)" "24 order"
    done
}

@test "kernels without args stay in the summary of a real job" {
    needs_corpus
    tl-nccl "$TRACES/multirank/dlrm-v100-8" | columns nccl_summary_long rank operation_count dur_sum >out
    same "$(awk -F'|' '{ count[$1] += $2 } END { for (rank in count) print count[rank] }' out | xargs)" "8 8 8 8 8 8 8 8"
    same "$(awk -F'|' '$1 == 7 { sum += $3 } END { print sum }' out)" 1746
}
