# Ops with shapes for the tests of tl-replay: `load replay`.

# op NAME DIMS TYPES [STRIDES [VALUES]]: the line of an op.
op() {
    op_count=$((${op_count:-100} + 1))
    printf 'op\t0\t%d\t.\t1\t1\t%d.000\t5.000\t%s\tdims=%s\ttypes=%s%s%s\n' "$op_count" \
        $((op_count * 10)) "$1" "$2" "$3" "${4:+$'\t'strides=$4}" "${5:+$'\t'values=$5}"
}
