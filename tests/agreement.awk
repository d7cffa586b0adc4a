# Reads the sheets that agreement.bats gathers for one trace, and prints each disagreement.

function check(what, a, b, slack) {
    if (a - b > slack || b - a > slack) {
        printf "%s: %s: %.3f against %.3f\n", trace, what, a, b
        failed = 1
    }
}

function cell(title) {
    return $place[$2, title]
}

# Times are whole nanoseconds, so only a mean is rounded.
BEGIN { exact = 0.0005; rounded = 0.02 }

$1 == "#sheet" {
    for (i = 3; i <= NF; i++)
        place[$2, $i] = i
}

$1 != "row" { next }

$2 == "summary" && !(cell("gpu") in step_us) {
    gpus++
    step_us[cell("gpu")] = cell("step_us")
    steps[cell("gpu")] = cell("steps")
    mean_us += cell("step_us")
    compute_us += cell("compute_us")
    if (cell("idle_us") != "")
        check("the parts of summary", cell("step_us"),
              cell("compute_us") + cell("exposed_comm_us") + cell("exposed_copy_us") + cell("idle_us"), exact)
}

$2 == "gpu_timeline" {
    timeline[cell("type")] = 1000 * cell("time ms")
    has_work = has_work || cell("time ms") > 0
}

$2 == "sum" {
    sum_us += cell("wall_us")
    if (cell("class") == "compute")
        sum_compute_us = cell("wall_us")
}

$2 == "steps" {
    gpu = cell("device")
    listed[gpu]++
    numbers[cell("step")]
    period_us[gpu, cell("step")] = cell("time_us")
    events[gpu, cell("step")] = cell("events")
    if (cell("steady") == "True") {
        steady[gpu]++
        steady_us[gpu] += cell("time_us")
    }
    check("the parts of step " cell("step"), cell("time_us"),
          cell("computation_us") + cell("exposed_comm_us") + cell("exposed_memcpy_us") + cell("idle_us"), exact)
}

$2 == "pieces" { pieces[cell("number")] }

$2 == "alone" {
    check("step " cell("step") " alone", cell("time_us"), period_us[cell("device"), cell("step")], exact)
    check("the events of step " cell("step") " alone", cell("events"), events[cell("device"), cell("step")], 0)
}

END {
    for (gpu in step_us) {
        check("the count of steps of tl-path", listed[gpu] + 0, steps[gpu] + 0, 0)
        if (listed[gpu] > 0)
            check("the steady steps of tl-path", steady_us[gpu] / steady[gpu], step_us[gpu], rounded)
    }
    for (number in numbers)
        check("tl-split has step " number, number in pieces, 1, 0)
    for (number in pieces)
        check("tl-path has step " number, number in numbers, 1, 0)
    if (has_work) {
        check("the total of tl-sum", sum_us, mean_us / gpus, rounded)
        check("the compute time of tl-sum", sum_compute_us, compute_us / gpus, rounded)
    }
    check("the parts of gpu_timeline", timeline["total_time"],
          timeline["computation_time"] + timeline["exposed_comm_time"] + timeline["exposed_memcpy_time"] + timeline["idle_time"], exact)
    exit failed
}
