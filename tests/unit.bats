#!/usr/bin/env bats

load helpers

@test "the unit tests in tests/unit pass" {
    local source name failed=()
    for source in "$ROOT"/tests/unit/*.c; do
        name=$(basename "$source" .c)
        "$BUILD/unit/$name" || failed+=("$name")
    done
    same "${failed[*]}" ""
}
