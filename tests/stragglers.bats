# What tl-nccl's answer says of jobs whose late rank is known.

load helpers
load ranks

@test "a straggler is found in a mesh, with the reason" {
    mesh_job ranks=16 late=11
    contains "$(answer job)" "Rank 11 is the straggler"
    contains "$(answer job)" "Rank 11 runs GEMM kernels 1.20 ms longer in a step"
    mesh_job ranks=16 late=3 cause=host
    contains "$(answer job)" "Rank 3 waits for its host 1.19 ms longer in a step"
    mesh_job ranks=16 late=3 cause=lookup
    contains "$(answer job)" "index kernels 1.20 ms longer in a step than the others (1.20 ms against 0.0 us), mostly in the range lookup."
}

@test "work that other work hides is not the reason" {
    mesh_job ranks=4 late=2 cause=host
    tl-parse job | awk -F'\t' -v OFS='\t' '1; $1 == "kernel" && $2 == 2 && $9 ~ /gemm/ {
        for (stream = 30; stream < 34; stream++)
            print "memcpy", 2, ".", ".", $5, stream, $7, $8, "Memcpy HtoD (Pinned -> Device)", "stream=" stream }' >in
    contains "$(answer in)" "Rank 2 waits for its host"
}

@test "ranks that are equally late are all named" {
    mesh_job ranks=16 'late=[0-7]'
    contains "$(answer job)" "Ranks 1-7 are about as late."
    mesh_job ranks=32 'late=3|20'
    contains "$(answer job)" "Rank 20 is about as late."
}

@test "no straggler is named for jitter, or for ranks that take turns" {
    for ranks in 2 4 64; do
        mesh_job ranks=$ranks
        same "$(answer job | cut -d. -f1)" $'The transfer costs most\nNo rank is steadily late'
        mesh_job ranks=$ranks late=each steps=16
        contains "$(answer job)" "No rank is"
    done
}

@test "no straggler is named from a single collective" {
    # late COUNT: rank 1 arrives 200 us late in so many collectives.
    late() {
        for rank in 0 1; do
            printf '#tl\tv1\t%d\n' "$rank"
            for ((i = 0; i < $1; i++)); do kernel "$rank" $((1000 * i + 200 * rank)) $((300 - 200 * rank)) allreduce; done
            echo '#end'
        done
    }
    late 1 >one.tl
    contains "$(answer one.tl)" "No rank is steadily late. The latest, rank 1, arrives last in 1 of its 1 synchronising collective"
    late 3 >three.tl
    contains "$(answer three.tl)" "Rank 1 is the straggler"
}

@test "groups that share a name and list no ranks are told apart by their times" {
    mesh_job ranks=8 group=2 late=5 skewed=2 offset=5000
    answer job >listed
    mesh_job ranks=8 group=2 late=5 skewed=2 offset=5000 args=unlisted
    same "$(answer job)" "$(<listed)"
    same "$(tl-nccl job | columns nccl_implicit_sync ranks_matched | sort | uniq -c | xargs)" "64 2 4 8"
}

@test "offset and drift are corrected in the sheets" {
    mesh_job ranks=4 late=3 steps=20
    local waited
    waited=$(tl-nccl job | cell straggler_summary 1 total_wait_time_us)
    mesh_job ranks=4 late=3 steps=20 skewed=1 offset=-40000 drift=3000
    tl-nccl job >out
    near "$(cell clock_offsets 1 drift_ppm <out)" 3000 30
    near "$(cell clock_offsets 1 clock_offset_us <out)" -40000 5
    near "$(cell straggler_summary 1 total_wait_time_us <out)" "$waited" 100
}

@test "an offset that no overlap proves is not corrected, and makes no straggler" {
    mesh_job ranks=4 skewed=1 offset=60
    same "$(tl-nccl job | columns clock_offsets corrected | uniq)" False
    contains "$(answer job)" "No rank is surely late. The latest, rank 1,"
}

@test "a broadcast before the first common all-reduce is one collective" {
    { kernel 0 0 10 broadcast && kernel 0 1000 100 allreduce && kernel 1 1500 10 broadcast
      for at in 2000 3100 4300; do kernel 0 $at 100 allreduce && kernel 1 $at 100 allreduce; done; } >in
    contains "$(tl-nccl in 2>&1 >out)" "1 missing kernel"
    same "$(columns nccl_summary_broadcast count 'algo bw (10^9 B/s)_mean' 'bus bw (10^9 B/s)_mean' <out)" "1|100.0|100.0"
}

@test "the names of the newer backend have the bus factors of nccl-tests" {
    local small=('Out msg nelems=125000') rank
    for rank in 0 1; do
        kernel $rank 0 1000 all_reduce
        kernel $rank 2000 1000 allGatherSingleImpl 'In msg nelems=125000'
        kernel $rank 4000 1000 reduceScatterSingleImpl "${small[@]}"
        kernel $rank 6000 1000 allToAllSingleImpl
        # It records the list that all_gather fills as the input, and the lengths may differ.
        kernel $rank 8000 1000 all_gather "Out msg nelems=$((100000 + 50000 * rank))"
        kernel $rank 10000 1000 all_to_all_v_single
    done >in
    same "$(tl-nccl in | columns nccl_implicit_sync 'bus bw (10^9 B/s)' | xargs)" "1.0 0.5 0.5 0.5 0.5"
    same "$(tl-nccl in | columns nccl_summary_all2allv count)" 1
}

@test "sequence numbers that count sends too do not part a collective" {
    local three=('Group size=3' 'Process Group Ranks="[0, 1, 2]"')
    { kernel 0 0 100 send "${three[@]}" Seq=1 && kernel 1 0 100 recv "${three[@]}" Seq=1
      for rank in 0 1 2; do kernel $rank 1000 100 all_reduce "${three[@]}" Seq=$((rank < 2 ? 2 : 1)); done; } >in
    same "$(tl-nccl in | columns nccl_implicit_sync ranks_matched)" 3
}

@test "coalesced sends and recvs pair up, and the slow stage is named, not the last" {
    local name at three=('Group size=3' 'Process Group Ranks="[0, 1, 2]"')
    gemm() { printf 'kernel\t%s\t.\t.\t0\t7\t%s\t%s\tsm90_xmma_gemm_bf16\tstream=7\n' "$@"; }
    for name in coalesced batch_op_issue; do
        for at in 0 1000 2000 3000; do
            gemm 0 $at 200 && kernel 0 $((at + 200)) 10 "$name" "${three[@]}"
            kernel 1 $at 210 "$name" "${three[@]}" && gemm 1 $((at + 210)) 500
            kernel 1 $((at + 710)) 10 "$name" "${three[@]}"
            kernel 2 $at 720 "$name" "${three[@]}" && gemm 2 $((at + 720)) 200
        done >in
        tl-nccl in >out
        same "$(columns nccl_summary_send_recv src_rank dst_rank count <out | sort | xargs)" "0|1|4 1|2|4"
        contains "$(<out)" "slow stage is rank 1"
        same "$(columns pipeline rank <out | xargs)" "0 1 2"
    done
}

@test "copies that a collective op makes without a kernel are the collective" {
    local rank at
    for rank in 0 1; do
        for at in 1000 2100 3300; do
            tabs <<END
op|$rank|.|.|9|9|$((at - 50))|20|c10d::_allgather_base_|ext=$at
api|$rank|.|.|9|9|$((at - 45))|5|cudaMemcpyAsync|corr=$at|ext=$at
memcpy|$rank|.|.|0|7|$((at + 200 * rank))|$((300 - 200 * rank))|Memcpy PtoP (Device -> Device)|corr=$at|stream=7
END
        done
    done >in
    same "$(tl-nccl in | columns nccl_implicit_sync 'Collective name' 'skew in start time' | uniq -c | xargs)" "3 all_gather|200.0"
}

@test "the sheets grow in step with the ranks" {
    mesh_job ranks=40 steps=1
    local few
    few=$(tl-nccl job | wc -c)
    mesh_job ranks=400 steps=1
    (($(tl-nccl job | wc -c) < 11 * few))
}
