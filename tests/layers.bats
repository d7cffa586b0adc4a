#!/usr/bin/env bats

load helpers
load call-trees

LAYER='rms_norm=1 gemm=5 flash_fwd=3 gemm=5 silu=1'

# Each layer of the stream on standard input, with its number of events.
layers() {
    tl-sum --by layer | columns sum layer calls | sort -n | paste -sd' '
}

@test "layers are the kernels that repeat within a step, and the head is none" {
    same "$(tree "ProfilerStep#1[ embedding=1 $LAYER $LAYER $LAYER $LAYER rms_norm=1 gemm=9 ]" |
        layers)" '-|3 0|5 1|5 2|5 3|5'
}

@test "a layer that differs from the others counts too" {
    same "$(tree "ProfilerStep#1[ rms_norm=1 gemm=5 flash_fwd=3 dense_gemm=9 $LAYER $LAYER $LAYER \
        softmax=1 ]" | layers)" '-|1 0|4 1|5 2|5 3|5'
}

@test "each micro-batch counts its layers from 0" {
    local pass="embedding=1 $LAYER $LAYER $LAYER $LAYER softmax=1 argmax=1 fill=1"
    same "$(tree "ProfilerStep#1[ $pass $pass $pass ]" | layers)" '-|12 0|15 1|15 2|15 3|15'
}

@test "modules give the layers, whatever they run" {
    same "$(tree 'nn.Module:~Net_0[ a=1 nn.Module:~Block_0[ nn.Module:~Linear_0[ b=1 ] c=1 ]
        nn.Module:~Block_1[ nn.Module:~Linear_1[ d=1 ] e=1 f=1 ] ]' | layers)" '-|1 0|2 1|3'
}
