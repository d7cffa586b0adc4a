# shellcheck shell=bash
# Small traces for the tests of tl-path, tl-advise and tl-select: `load advice`.

# Reads lines of "KIND|TID|START|DUR|NAME|TAG..." and writes a stream of events from one H100.
# The tid of a GPU event or a sync record is its stream.
events() {
    awk -F'|' -v OFS='\t' '
        BEGIN {
            print "#tl", "v1", 0
            print "#device", 0, "id=0", "name=\"NVIDIA H100 80GB HBM3\"", "numSms=132"
        }
        NF {
            on_gpu = $1 ~ /^(kernel|memcpy|memset|sync)$/
            line = $1 OFS 0 OFS NR OFS "." OFS (on_gpu ? 0 : 100) OFS $2 OFS $3 OFS $4 OFS $5
            for (i = 6; i <= NF; i++)
                line = line OFS $i
            print line (on_gpu ? OFS "stream=" $2 : "")
        }
        END { print "#end" }'
}

# launch OP AT KERNEL_START KERNEL_DUR [KERNEL [STREAM [OP_TAGS]]]: an op of 4 us with one launch.
launch() {
    echo "op|1|$2|4|$1${7:+|$7}"
    echo "api|1|$(($2 + 1))|2|cudaLaunchKernel|corr=$2"
    echo "kernel|${6:-7}|$3|$4|${5:-work}|corr=$2"
}

# many COUNT KERNEL_START [KERNEL_DUR]: op0, op1, ... every 10 us, whose kernels run back to back.
many() {
    awk -v count="$1" -v start="$2" -v dur="${3:-1}" 'BEGIN {
        for (i = 0; i < count; i++)
            printf "op|1|%d|4|op%d\napi|1|%d|2|cudaLaunchKernel|corr=%d\nkernel|7|%d|%d|work|corr=%d\n",
                10 * i, i, 10 * i + 1, 10 * i, start + i * dur, dur, 10 * i
    }'
}

# copy NAME AT CALL_DUR COPY_START COPY_DUR BYTES
copy() {
    echo "op|1|$2|$(($3 + 2))|aten::copy_"
    echo "api|1|$(($2 + 1))|$3|cudaMemcpyAsync|corr=$2"
    echo "memcpy|7|$4|$5|$1|corr=$2|bytes=$6"
}

# tensors SHAPE...: the tags of an op on bf16 tensors.
tensors() {
    local shape dims='' types=''
    for shape; do
        dims+=",[$shape]"
        types+=',"c10::BFloat16"'
    done
    echo "dims=[${dims#,}]|types=[${types#,}]"
}

real() {
    echo "$TRACES/pytorch/$1.json.gz"
}
