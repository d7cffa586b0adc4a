#!/usr/bin/env bats
# Run by make test-dist, after make dist.

setup() {
    DIST=${TL_BUILD:?}/dist
    # Open to all, unlike bats's own folders.
    PLACE=$(mktemp -d)
    chmod 777 "$PLACE"
    install -m 644 "$BATS_TEST_DIRNAME/../data/transformer.json.gz" "$PLACE/trace.json.gz"
    cd "$PLACE" || return
}

teardown() {
    rm -rf "$PLACE"
}

as_user() {
    local drop=()
    ((EUID)) || drop=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    "${drop[@]}" env -i PATH=/usr/bin:/bin "$@"
}

# records_and_writes_json PREFIX
records_and_writes_json() {
    as_user "$1/bin/tl-sum" -o sum.json trace.json.gz
    grep -q '"work":"GEMM"' sum.json
    # Only the recorder's sitecustomize can tell that a Python ran.
    as_user "$1/bin/tl-record" -- python3 -c pass 2>&1 | grep -q 'did not import torch'
    diff -r -x __pycache__ "$BATS_TEST_DIRNAME/../../scripts/record" "$1/share/tl/record"
    diff -r -x __pycache__ -x build -x '*.egg-info' "$BATS_TEST_DIRNAME/../../scripts/python" "$1/share/tl/python"
}

@test "the tarball runs from a path with a blank, on its own libraries, for a user who is not root" {
    mkdir 'my tools'
    tar -xzf "$DIST"/tl-*.tar.gz -C 'my tools' --strip-components 1
    as_user 'my tools/bin/tl-report' trace.json.gz | grep -q GEMM
    as_user 'my tools/compat/TraceLens_generate_perf_report_pytorch' --profile_json_path trace.json.gz
    [[ -s trace_report.xlsx && -s trace_perf_report.xlsx ]]
    records_and_writes_json 'my tools'
    local outside
    outside=$(ldd 'my tools'/bin/tl-{parse,xlsx,index} | grep ' => ' | grep -vE 'my tools/bin/../lib/tl/|lib[cm]\.so') || true
    [[ ! $outside ]]
}

@test "the .deb names its libraries, and runs for a user who is not root" {
    dpkg-deb --field "$DIST"/tl_*.deb Depends | grep -q libxlsxwriter
    dpkg-deb --extract "$DIST"/tl_*.deb root
    [[ ! -e root/usr/bin/TraceLens_generate_perf_report_pytorch ]]
    as_user root/usr/bin/tl-report trace.json.gz | grep -q GEMM
    records_and_writes_json root/usr
    dpkg-deb --contents "$DIST"/tl-compat_*.deb | grep -q usr/bin/TraceLens_generate_perf_report_pytorch
}
