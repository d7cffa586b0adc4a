#!/usr/bin/env bats
# Correlation ids that several launches have.

load helpers
load kineto

# call PID OP START ID
call() {
    {
        op "$2" "$3" 8
        event cuda_runtime cudaLaunchKernel $(($3 + 1)) 3 "\"correlation\": $4"
    } | sed "s/\"pid\": 1,/\"pid\": $1,/"
}

# kernel GPU NAME START ID [ARGS]
kernel() {
    event kernel "$2" "$3" 5 "\"correlation\": $4${5:+, $5}" | sed "s/\"pid\": 0,/\"pid\": $1,/"
}

# The op of each kernel of the trace on standard input, by kernel.
ops_of_kernels() {
    trace | tl-select --kind kernel --fields name,op | sort | tr '\t\n' '< '
}

@test "a reused id names the latest launch before the kernel" {
    {
        call 100 first 10 7
        call 100 second 100 7
        kernel 0 a 50 7
        kernel 0 b 150 7
    } | ops_of_kernels >found
    same "$(<found)" 'a<first b<second '
}

@test "two processes with one id keep their own kernels, on two GPUs or on one" {
    for gpu in 1 0; do
        {
            call 100 first 10 1
            call 200 second 12 1
            kernel 0 a 50 1
            kernel "$gpu" b 60 1
        } | ops_of_kernels >found
        same "$(<found)" 'a<first b<second '
    done
}

@test "all the kernels of a graph go with the launch of their GPU" {
    {
        call 100 first 10 1
        call 200 second 12 1
        kernel 0 a 50 1
        kernel 0 b 56 1
        kernel 1 c 58 1
        kernel 0 d 62 1
    } | ops_of_kernels >found
    same "$(<found)" 'a<first b<first c<second d<first '
}

@test "a kernel's process, or that of the other work on its GPU, outranks the order" {
    {
        call 100 first 10 1
        call 200 second 12 1
        kernel 1 a 50 1 '"process": 200'
        kernel 0 b 60 1
    } | ops_of_kernels >found
    same "$(<found)" 'a<second b<first '
    {
        call 100 first 10 1
        call 200 second 12 1
        call 200 third 30 2
        kernel 1 a 50 1
        kernel 0 b 60 1
        kernel 1 c 70 2
    } | ops_of_kernels >found
    same "$(<found)" 'a<second b<first c<third '
}
