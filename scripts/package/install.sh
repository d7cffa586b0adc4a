#!/usr/bin/env bash
# install.sh core|compat|remove: copies from the sources and $TL_BUILD into $TL_ROOT, or undoes that.
set -euo pipefail
shopt -s nullglob
umask 022
root=${TL_ROOT?} build=${TL_BUILD:?}
[[ $root == \~/* ]] && root=$HOME/${root#\~/}

# The names come from the sources, so that removing needs no build.
names() {
    local file
    for file; do
        file=${file##*/}
        echo "${file%.*}"
    done
}
mapfile -t programs < <(names filters/*.c scripts/drivers/*.sh)
mapfile -t wrappers < <(names scripts/compat/*.sh)

# Each list calls ACTION FOLDER FILE... for the files that go into each folder.
core_files() {
    local page
    "$1" bin "${programs[@]/#/$build/bin/}"
    "$1" include lib/tl.h
    "$1" lib "$build/lib/libtl.a"
    "$1" lib/pkgconfig "$build/lib/tl.pc"
    "$1" share/tl scripts/helpers/*.* scripts/measure_gpu.py
    "$1" share/tl/examples scripts/examples/*.*
    "$1" share/tl/python scripts/python/pyproject.toml
    "$1" share/tl/python/tl scripts/python/tl/*.*
    "$1" share/tl/python/examples scripts/python/examples/*.py
    "$1" share/tl/record scripts/record/*.py
    "$1" share/doc/tl README.md
    "$1" share/doc/tl/docs docs/*.md
    "$1" share/doc/tl/docs/images docs/images/*
    "$1" share/doc/tl/docs/skill docs/skill/*
    for page in man/*; do
        "$1" "share/man/man${page##*.}" "$page"
    done
    "$1" share/bash-completion/completions "${programs[@]/#/$build/completions/}"
    "$1" share/zsh/site-functions "${programs[@]/#/$build/completions/_}"
}

compat_files() {
    "$1" bin "${wrappers[@]/#/$build/bin/}"
}

copy() {
    local file mode
    mkdir -p -- "$root/$1"
    for file in "${@:2}"; do
        [[ -x $file ]] && mode=755 || mode=644
        install -m "$mode" -- "$file" "$root/$1"
    done
}

remove() {
    local file
    for file in "${@:2}"; do
        rm -f -- "$root/$1/${file##*/}"
    done
}

case $1 in
core)
    core_files copy
    echo "Installed tl into $root"
    ;;
compat) compat_files copy ;;
remove)
    core_files remove
    compat_files remove
    rm -rf -- "$root/share/tl/record/__pycache__"
    for folder in "$root/share/tl" "$root/share/doc/tl"; do
        [[ ! -d $folder ]] || find "$folder" -type d -empty -delete
    done
    ;;
esac
