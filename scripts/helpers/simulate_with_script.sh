#!/bin/sh
# simulate_with_script.sh PYTHON SCRIPT
#
# Answers tl's simulator protocol, which tl-model(1) describes, by running a script for each GEMM.
# The script takes the options that TraceLens gives to the one in GEMM_SIMULATOR_PATH, and prints
# Time=MICROSECONDS.

python=$1
script=$2
case $python in
/*) ;;
*/*) python=$PWD/$python ;;
esac
case $script in
/*) ;;
*) script=$PWD/$script ;;
esac

if [ ! -f "$script" ] || ! cd "${script%/*}/"; then
    printf '! GEMM_SIMULATOR_PATH names %s, which is no file\n' "$script"
    exit
fi
if ! command -v "$python" >/dev/null; then
    printf '! there is no %s; name an interpreter with --python-path\n' "$python"
    exit
fi

tab=$(printf '\t')
while IFS=$tab read -r batch m n k precision gpu clock units bandwidth; do
    set -- -b "$batch" -m "$m" -n "$n" -k "$k" --dtype "$precision" -d 1 -a "$gpu"
    [ "$clock" = - ] || set -- "$@" --freq_mhz "$clock"
    [ "$units" = - ] || set -- "$@" --cus "$units"
    [ "$bandwidth" = - ] || set -- "$@" --hbm_bw "$bandwidth"
    "$python" "$script" "$@" </dev/null 2>&1 | awk '
        time == "" && match($0, /Time=[0-9]+\.[0-9]+/) { time = substr($0, RSTART + 5, RLENGTH - 5) }
        NF { last = substr($0, 1, 150) }
        END { print time != "" ? time : "the script printed no Time=" (last == "" ? "" : ", but: " last) }'
done
