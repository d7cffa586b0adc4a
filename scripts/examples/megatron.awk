# Teaches tl the layers of Megatron with Transformer Engine 2, which launch GEMM kernels themselves
# and whose backward ops record no weight shape:
#
#     tl-tree trace.json.gz | awk -f megatron.awk | tl-tree | tl-perf
#
# It shows all that a filter can do to a tree: mend links, insert ops, copy arguments, bind ops to
# models with arguments in other places, and set categories. It holds one source at a time.

BEGIN {
    FS = OFS = "\t"; CONVFMT = OFMT = "%.17g"
    # Where each layer has its weight, its input and its fp8 flag, counted from 0.
    layer["_Linear"] = "0 1 4"
    layer["_LayerNormLinear"] = "3 0 7"
    category["FusedAttnFuncBackward"] = "SDPA_bwd"
    category["GroupedGemmBackward"] = "GroupedGEMM_bwd"
    wrapper_prefix = "autograd::engine::evaluate_function:"
}

# The value of a tag of an event, or "".
function tag(uid, key,    fields, i) {
    for (i = split(line[uid], fields, "\t"); i > 9; i--)
        if (index(fields[i], key "=") == 1)
            return substr(fields[i], length(key) + 2)
    return ""
}

# Item `wanted` of a JSON list, from 0; or "".
function item(list, wanted,    i, c, depth, quoted, start) {
    start = 2
    for (i = 2; i <= length(list); i++) {
        c = substr(list, i, 1)
        if (quoted) { if (c == "\\") i++; else quoted = c != "\"" }
        else if (c == "\"") quoted = 1
        else if (c == "[") depth++
        else if (c == "]" && depth) depth--
        else if ((c == "," || c == "]") && !depth) {
            if (wanted-- == 0)
                return substr(list, start, i - start)
            start = i + 1
        }
    }
    return ""
}

function argument(uid, key, place) { return item(tag(uid, key), place) }

# Fills `sizes` from 1 with the shape of an argument, and returns its rank.
function shape(uid, place, sizes,    text) {
    text = argument(uid, "dims", place)
    return split(substr(text, 2, length(text) - 2), sizes, ",")
}

function bind(uid, model, dims, types, values) {
    added[uid] = added[uid] OFS "model=" model OFS "model.dims=[" dims "]" OFS "model.types=[" types "]"
    added[uid] = added[uid] OFS "model.values=[" values "]"
}

# The layer whose backward op this is, or "".
function layer_of_backward(uid,    stem) {
    stem = substr(name[uid], 1, length(name[uid]) - length("Backward"))
    return name[uid] == stem "Backward" && stem in layer ? stem : ""
}

# 1. Links. tl-tree puts the forward op on the wrapper around a backward op. It finds none for a
# forward pass that is recomputed, since that runs on the backward thread. Its layers are in the
# reverse order of their backward ops.
function link(backward,    wrapper, op, key) {
    wrapper = op_above[backward]
    op = index(name[wrapper], wrapper_prefix) == 1 ? tag(wrapper, "fwd") : ""
    if (op == "") {
        key = checkpoint[backward] SUBSEP layer_of_backward(backward)
        if (checkpoint[backward] == "" || forward_count[key] != backward_count[key])
            return
        op = forward_at[key, backward_count[key] + 1 - turn[backward]]
        if (index(name[wrapper], wrapper_prefix) == 1)
            added[wrapper] = added[wrapper] OFS "fwd=" op
    }
    if (name[op] != layer_of_backward(backward))
        return
    forward[backward] = op
    backward_gemms[op] = backward_gemms[op] gemms[backward]
}

# 2. An op without times between a kernel's launch and its layer. That of a layer which is also a
# normalisation goes beside it, so that the normalisation is timed by its own kernels.
function isolate(kernel, suffix, m, k, n, type,    launch, host, fields) {
    launch = parent[kernel]
    host = owner[kernel]
    split(line[launch], fields, "\t")
    inserted[launch] = "op" OFS fields[2] OFS next_uid \
        OFS (name[host] ~ /^_LayerNorm/ ? parent[host] : parent[launch]) \
        OFS fields[5] OFS fields[6] OFS "." OFS "." OFS name[host] suffix OFS "pseudo=true" \
        OFS "dims=[[" m "," k "],[" k "," n "]]" OFS "types=[" type "," type "]"
    moved_under[launch] = next_uid++
}

function make_gemms(op,    at, weight, input, rank, rows, type, own, gradients) {
    split(layer[name[op]], at, " ")
    rank = shape(op, at[2], input)
    if (shape(op, at[1], weight) != 2 || rank < 2 || split(gemms[op], own, " ") != 1 ||
        split(backward_gemms[op], gradients, " ") != 2)
        return
    for (rows = 1; --rank; )
        rows *= input[rank]
    type = argument(op, "values", at[3]) == "\"True\"" ? "\"fp8\"" : argument(op, "types", at[2])
    isolate(own[1], "_yfwd_mm", rows, weight[2], weight[1], type)
    isolate(gradients[1], "_xgrad_mm", rows, weight[1], weight[2], type)
    isolate(gradients[2], "_wgrad_mm", weight[1], rows, weight[2], type)
}

# 3 and 4. Each of these spells an op's arguments as the built-in model's pattern has them.
function bind_attention(op,    place, sizes, dims, types) {
    for (place = 9; place <= 11; place++) {
        if (shape(op, place, sizes) != 4)
            return
        dims = dims "[" sizes[2] "," sizes[3] "," sizes[1] "," sizes[4] "],"
        types = types argument(op, "types", place) ","
    }
    bind(op, "sdpa_flash", dims "[],[]", types "\"Scalar\",\"Scalar\"", "\"\",\"\",\"\",\"0.\",\"True\"")
}

function bind_grouped_gemm(op,    weight, turned) {
    if (shape(op, 1, weight) != 3)
        return
    turned = argument(op, "values", 3) == "\"True\""
    bind(op, "grouped",
         argument(op, "dims", 0) ",[" weight[1] "," weight[2 + turned] "," weight[3 - turned] "]",
         argument(op, "types", 0) ",\"c10::BFloat16\"", "\"\",\"\"")
}

function bind_norm(op,    weight, bias, type) {
    if (shape(op, 1, weight) != 1)
        return
    type = argument(op, "types", 0)
    bind(op, "layer_norm",
         argument(op, "dims", 0) ",[],[" weight[1] "],[" (shape(op, 2, bias) == 1 ? bias[1] : "") "]",
         type ",\"ScalarList\"," type "," type, "\"\",\"[" weight[1] "]\",\"\",\"\"")
}

function bind_norm_backward(op,    source, input, rank, dims, type) {
    source = op in forward ? forward[op] : op
    rank = shape(source, 0, input)
    if (!rank)
        return
    dims = argument(source, "dims", 0)
    type = argument(source, "types", 0)
    bind(op, "layer_norm_bwd", dims "," dims ",[],[],[],[],[],[]",
         type "," type ",\"ScalarList\",\"\",\"\",\"\",\"\",\"ScalarList\"",
         "\"\",\"\",\"[" input[rank] "]\",\"\",\"\",\"\",\"\",\"[True, True, False]\"")
}

function describe(op) {
    if (name[op] in layer && !has_gemm_ops)
        make_gemms(op)
    if (name[op] == "FusedAttnFunc")
        bind_attention(op)
    else if (name[op] == "GroupedGemm")
        bind_grouped_gemm(op)
    else if (name[op] ~ /^(LayerNormFn|_LayerNormLinear)$/)
        bind_norm(op)
    else if (name[op] ~ /^(LayerNormFn|_LayerNormLinear)Backward$/)
        bind_norm_backward(op)
    else if (name[op] in category) # 5. A category alone.
        added[op] = added[op] OFS "category=" category[name[op]]
}

function forget() {
    split("", line); split("", name); split("", parent); split("", op_above); split("", owner)
    split("", checkpoint); split("", turn); split("", forward_at); split("", forward)
    split("", forward_count); split("", backward_count); split("", gemms); split("", backward_gemms)
    split("", added); split("", inserted); split("", moved_under)
    event_count = op_count = next_uid = has_gemm_ops = 0
}

function finish(    i, uid) {
    for (i = 1; i <= op_count; i++)
        if (layer_of_backward(ops[i]) != "")
            link(ops[i])
    for (i = 1; i <= op_count; i++)
        describe(ops[i])
    for (i = 1; i <= event_count; i++) {
        uid = events[i]
        if (!(uid in inserted)) {
            print line[uid] (uid in added ? added[uid] : "")
            continue
        }
        print inserted[uid]
        $0 = line[uid]
        $4 = moved_under[uid]
        print
    }
    forget()
}

/^#end/ { finish(); print "#end"; next }

/^#meta/ && match($0, /\tnext_uid=[0-9]+/) { next_uid = substr($0, RSTART + 10, RLENGTH - 10) + 0 }

/^#/ { print; next }

# In tree order, all that is above an event has come before it.
{
    events[++event_count] = $3
    line[$3] = $0
    parent[$3] = $4
    op_above[$3] = $4 in name && name[$4] != "" ? $4 : op_above[$4]
    checkpoint[$3] = name[op_above[$3]] == "CheckpointFunctionBackward" ? op_above[$3] : checkpoint[$4]
    owner[$3] = $1 == "op" && $9 ~ /^_(LayerNorm)?Linear(Backward)?$/ ? $3 : owner[$4]
    if ($3 + 0 >= next_uid)
        next_uid = $3 + 1
}

$1 == "op" {
    ops[++op_count] = $3
    name[$3] = $9
    if ($9 == "tex_ts::te_gemm_ts" || $9 ~ /_yfwd_mm$/)
        has_gemm_ops = 1
    if ($9 in layer && checkpoint[$3] == op_above[$3])
        forward_at[checkpoint[$3], $9, ++forward_count[checkpoint[$3], $9]] = $3
    if (layer_of_backward($3) != "")
        turn[$3] = ++backward_count[checkpoint[$3], layer_of_backward($3)]
}

$1 == "kernel" && owner[$3] != "" && $9 ~ /C.*_A.*_B|^RR_GEMM_|^nvjet/ {
    gemms[owner[$3]] = gemms[owner[$3]] " " $3
}

END { finish() }
