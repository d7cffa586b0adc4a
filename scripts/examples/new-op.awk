# Gives an op that tl does not know a model and a sheet of its own:
#
#     tl-tree trace.json.gz | awk -f new-op.awk | tl-perf
#
# mylib::cdist(x, y) takes m points and n points of d coordinates, and gives their m x n distances.

BEGIN { FS = OFS = "\t"; CONVFMT = OFMT = "%.17g" }

# The value of a tag on this line. Of a repeated key, the last wins.
function tag(key,    i) {
    for (i = NF; i >= 10; i--)
        if (index($i, key "=") == 1)
            return substr($i, length(key) + 2)
    return ""
}

# Splitting [[m,d],[n,d]] at its punctuation gives "", m, d, n, d, "".
$1 == "op" && $9 == "mylib::cdist" && split(tag("dims"), size, /[^0-9]+/) >= 6 {
    m = size[2]; d = size[3]; n = size[4]
    precision = tag("types") ~ /^\["float"/ ? "fp32" : tag("types") ~ /^\["c10::Half"/ ? "fp16" : "bf16"
    width = precision == "fp32" ? 4 : 2
    print $0, "category=Distance", "family=Distance", "spec=vector_" precision,
        "flops=" 3 * m * n * d, "moved=" width * (m * d + n * d + m * n),
        "param.M=" m, "param.N=" n, "param.D=" d
    next
}

{ print }
