# Binds a vendor's ops to built-in models, which gives them those models' figures and sheets:
#
#     tl-tree trace.json.gz | awk -f bind-op.awk | tl-perf
#
# An op must have its arguments where the model expects them. tl-model --list shows the models,
# each with ops that serve as its pattern.

BEGIN {
    FS = OFS = "\t"; CONVFMT = OFMT = "%.17g"
    model["vendor::fast_matmul"] = "mm"       # (a, b), as aten::mm
    model["vendor::attention"] = "sdpa_flash" # (q, k, v, dropout, causal)
}

$1 == "op" && $9 in model { print $0, "model=" model[$9]; next }

{ print }
