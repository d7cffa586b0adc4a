#!/usr/bin/env bats
# The corpus's checks against answers worked out from the traces, a test for each area.
# wrong-checks.tsv lists those to leave out.

load helpers

@test "what the last release stored opens whole" {
    verify 'released/*'
}

@test "the parser's shortcuts change no result" {
    verify 'speed/*'
}

@test "every GPU event has its labels, and the budget adds up" {
    verify 'account/*'
}

@test "every format gives the figures that were worked out for it" {
    verify 'formats/*'
}

@test "ops and GPUs have the FLOPs, bytes and peaks that were worked out for them" {
    verify 'models/*'
}

@test "the defaults lose nothing and leak nothing" {
    verify 'safety/*'
}

@test "the gate never passes a bad run" {
    verify 'gate/*'
}

@test "a job's folder gives its real straggler" {
    verify 'ranks/*'
}

@test "findings are true, and their gains simulated" {
    verify 'advice/*'
}

@test "predictions agree with simulated and measured steps" {
    verify 'whatif/*'
}
