# Writes FOLDER/rankR.json, the PyTorch traces of a simulated job:
#   awk -v folder=job -v ranks=16 -v late=3 -f job.awk
# In each layer of a step, a rank runs a GEMM of about 200 us and all-reduces within its group. The
# step ends with an all-reduce of all ranks. A collective ends 100 us after its last member starts.
#   group, steps, layers   8 ranks, 4 and 4 unless given
#   late, cause            ranks that fit this pattern lose 300 us a layer, to "gemm", "host" or the range "lookup";
#                          with late=each, the ranks take turns
#   args                   "listed" (the default), "unlisted" for groups of one name and no ranks, or "none"
#   skewed, offset, drift  this rank's clock is so many us ahead, and gains so many us a second
function clock(rank, time) {
    return 1e6 + time + (rank == skewed ? offset + time * drift / 1e6 : 0)
}

function event(rank, category, name, pid, tid, start, end, more) {
    printf ",\n{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":%.3f," \
        "\"dur\":%.3f,\"args\":{%s}}", category, name, pid, tid, clock(rank, start), end - start, more >file
}

function launch(rank, op, kernel, start, end, more) {
    event(rank, "cpu_op", op, 900, 900, start - 9, start - 2, "\"External id\":" ++id)
    event(rank, "cuda_runtime", "cudaLaunchKernel", 900, 900, start - 8, start - 3, "\"correlation\":" id)
    event(rank, "kernel", kernel, rank % 8, 7, start, end, "\"stream\":7,\"correlation\":" id more)
}

function all_reduce(rank, name, first, size, start, end,    list, i) {
    for (i = 0; i < size && i < 29; i++)
        list = list (i ? ", " : "") first + i
    list = args == "unlisted" ? "" : list (size > 29 ? ", ..., " first + size - 1 : "")
    launch(rank, "c10d::allreduce_", "ncclDevKernel_Generic", start, end, args == "none" ? "" : \
        ",\"Collective name\":\"all_reduce\",\"Process Group Name\":\"" name "\",\"Process Group Ranks\":\"[" \
        list "]\",\"Group size\":" size ",\"dtype\":\"Float\",\"In msg nelems\":250000,\"Out msg nelems\":250000")
}

function delay(rank, turn) {
    return (late == "each" ? rank == turn % ranks : rank ~ "^(" late ")$") ? 300 : 0
}

function gemm_us(rank, turn) {
    return 200 + (rank * 7919 + turn * turn * 104729 + rank * turn * 31) % 23
}

function simulate(    step, layer, turn, first, rank, now, last, longest) {
    for (step = 0; step < steps; step++) {
        for (first = longest = 0; first < ranks; first += group) {
            now = step_start[step]
            for (layer = 0; layer < layers; layer++) {
                turn = step * layers + layer
                for (rank = first; rank < first + group; rank++)
                    if (now + gemm_us(rank, turn) + delay(rank, turn) > last || rank == first)
                        last = now + gemm_us(rank, turn) + delay(rank, turn)
                now = layer_end[first, turn] = last + 100
            }
            longest = now > longest ? now : longest
        }
        step_start[step + 1] = longest + 100
    }
}

function write_step(rank, step,    first, now, turn, lost) {
    first = rank - rank % group
    now = step_start[step]
    event(rank, "user_annotation", "ProfilerStep#" step, 900, 900, now - 10, step_start[step + 1] - 10)
    for (turn = step * layers; turn < (step + 1) * layers; turn++) {
        lost = delay(rank, turn)
        if (lost && cause == "lookup") {
            event(rank, "user_annotation", "lookup", 900, 900, now - 9.5, now)
            launch(rank, "aten::index_select", "indexSelectLargeIndex", now, now + lost)
        }
        launch(rank, "aten::mm", "sm90_xmma_gemm_bf16", now + (cause == "gemm" ? 0 : lost), now + lost + gemm_us(rank, turn))
        all_reduce(rank, args == "unlisted" ? "tp" : first / group + 1, first, group,
            now + lost + gemm_us(rank, turn), layer_end[first, turn])
        now = layer_end[first, turn]
    }
    all_reduce(rank, 0, 0, ranks, now, step_start[step + 1])
}

BEGIN {
    group = group ? group : ranks < 8 ? ranks : 8
    steps = steps ? steps : 4
    layers = layers ? layers : 4
    cause = cause ? cause : "gemm"
    skewed = skewed == "" ? -1 : skewed
    simulate()
    for (rank = 0; rank < ranks; rank++) {
        file = folder "/rank" rank ".json"
        id = 0
        printf "{\"schemaVersion\":1,\"distributedInfo\":{\"rank\":%d,\"world_size\":%d},\"host_name\":\"node%d\"," \
            "\"traceEvents\":[\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":900,\"tid\":900,\"args\":{\"name\":\"main\"}}",
            rank, ranks, rank / 8 >file
        for (step = 0; step < steps; step++)
            write_step(rank, step)
        print "]}" >file
        close(file)
    }
}
