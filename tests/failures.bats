#!/usr/bin/env bats
# The helpers let no crash or failure through.
# shellcheck disable=SC2016 # The bodies are expanded by the tests that they become.

load helpers

# verdicts BODY...: runs each as a test, and prints "ok BODY" or "not ok BODY".
verdicts() {
    local body count=0
    {
        printf 'load %q\n' "$ROOT/tests/helpers"
        echo 'ends() { sh -c "exit $1"; }'
        for body; do
            printf '@%s "case %d" {\n%s\n}\n' test $((++count)) "$body"
        done
    } >cases.bats
    env -i PATH="${PATH#*"$BATS_LIBEXEC":}" bats --tap cases.bats >tap 3>&- || [[ -s tap ]]
    paste -d' ' <(grep -oE '^(not )?ok' tap) <(printf '%s\n' "$@")
}

all_fail() {
    same "$(verdicts "$@")" "$(printf 'not ok %s\n' "$@")"
}

@test "a failure in a subshell fails the test" {
    all_fail 'same "$(ends 1)" "$(ends 1)"' \
        'same "$(ends 1 | cat)" ""; true' \
        'same "$(ends 1 | grep -c x)" 0' \
        'same "$(ends 2; echo x)" x' \
        'same "$(ends 1 && echo x)" ""' \
        'same "$(echo "$(ends 1)")" ""' \
        'same "$(grep x missing)" ""' \
        'local text=$(ends 1)' \
        'cmp <(ends 1) <(ends 1)' \
        'while read -r line; do :; done < <(ends 1)' \
        'for word in $(ends 1); do :; done' \
        'run -1 false < <(ends 1; true) && cat <(ends 1)' \
        'run ends 1'
}

@test "a crash fails the test even where a failure is expected" {
    all_fail 'ends 139 || skip' \
        'for i in 1 2; do ends 134 || continue; done' \
        'if ends 139 | cat; then :; fi' \
        '! ends 139; true' \
        'same "$(ends 139 || true)" ""' \
        'run ! ends 139' \
        'run ends 139; ((status > 0))' \
        'run ! sh -c "kill -SEGV \$\$"' \
        'both() { ends 99 | ends 1; }; run -1 both' \
        'both() { ends 139; true; }; run -0 both' \
        'ends 139 & wait $! || true'
}

@test "expected failures, closed pipes and grep without a match pass" {
    local bodies=('run -1 ends 1'
        'run --separate-stderr -2 sh -c "echo x >&2; exit 2"; same "$stderr" x'
        'run ! ends 1; same "$status" 1'
        'run ends 1; ((status <= 1))'
        'run -139 ends 139'
        'run -1 grep x /dev/null'
        'ends 1 || true'
        'same "$(yes | head -n 1)" y'
        'same "$(echo a | grep x | wc -l)" 0'
        'same "$(diff <(echo a) <(echo b) | wc -l)" 4'
        'same "$(ends 1 || echo x)" x'
        'same "$([[ -e missing ]] && echo x)" ""')
    same "$(verdicts "${bodies[@]}")" "$(printf 'ok %s\n' "${bodies[@]}")"
}

@test "no file's own setup turns the watch off" {
    local file
    for file in "$ROOT"/tests/*.bats; do
        if grep -q '^setup()' "$file"; then
            contains "$(<"$file")" $'setup() {\n    common_setup'
        fi
    done
}
