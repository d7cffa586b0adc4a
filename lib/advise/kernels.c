/* Kernels that could do the same work in less time. */
#include "advise/rules.h"
#include "diff/answer.h"
#include "tree/names.h"

/* From this percent of its roofline on, an op is as fast as good kernels get. */
enum { WELL_TUNED = 60 };

/* However little it does, a kernel takes about this long. */
enum { SHORTEST_KERNEL_NS = 2000 };

enum { LARGE_PERCENT = 20, ALIGNMENT = 8 };

static void name_row(tl_finding *finding, const tl_call_row *row) {
    finding->row = !finding->row || row->time_ns > finding->row->time_ns ? row : finding->row;
}

/* Proposes a finding about the unexplained events that have a trait; NULL if there are none.
 * `skipped` is by kind of work, or NULL. `left` gives the part of an event's time that would
 * remain, or NaN to leave the event out. */
static tl_finding *explain_kernels(tl_advice *advice, tl_kernel_trait trait, const bool *skipped,
                                   double (*left)(const tl_evidence *, uint32_t event)) {
    const tl_evidence *seen = &advice->seen;
    if (!tl_any_kernel_is(seen, trait))
        return NULL;
    tl_finding *finding = tl_propose(advice, NULL);
    TL_EACH(event, seen->events) {
        double part = tl_event_is(seen, *event, trait) ? left(seen, *event) : NAN;
        if (isnan(part) || advice->explained[*event] ||
            (skipped && skipped[tl_event_node(seen->account, *event)->work]))
            continue;
        advice->explained[*event] = true;
        tl_add_saving(advice, finding, *event, (1 - part) * (double)tl_own_ns(seen, *event));
        name_row(finding, tl_event_row(seen, *event));
    }
    if (finding->count)
        return finding;
    advice->findings.count--;
    return NULL;
}

/* The time of one FLOP at the peak, or NaN. */
static double flop_time(const tl_gpu *gpu, const char *spec) {
    tl_roofline roofline;
    return tl_gpu_roofline(gpu, tl_text_of(spec), (tl_flops_bytes){1, 0}, &roofline)
               ? roofline.time_us
               : NAN;
}

static bool has_tf32(const tl_gpu *gpu) {
    return flop_time(gpu, "matrix_tf32") < flop_time(gpu, "matrix_fp32");
}

static double left_at_peak(const tl_gpu *gpu) {
    return flop_time(gpu, has_tf32(gpu) ? "matrix_tf32" : "matrix_fp16") /
           flop_time(gpu, "matrix_fp32");
}

/* The kernel keeps its efficiency, at the higher peak, unless memory then bounds it. */
static double left_on_tensor_cores(const tl_evidence *seen, uint32_t event) {
    const tl_gpu *gpu = seen->report->gpu;
    const tl_call_row *row = tl_event_row(seen, event);
    double part = gpu ? left_at_peak(gpu) : 1;
    if (!(part < 1 || !gpu) || !tl_is_matrix_work(tl_event_node(seen->account, event)->work))
        return NAN;
    double least_ns = SHORTEST_KERNEL_NS * (double)row->kernels;
    if (row->instance && gpu)
        least_ns = fmax(least_ns, tl_instance_work(row->instance).bytes / gpu->bandwidth_gbps *
                                      (double)row->calls);
    return fmin(fmax(part, least_ns / (double)row->time_ns), 1);
}

void tl_find_fp32(tl_advice *advice) {
    const tl_evidence *seen = &advice->seen;
    /* With TF32 on, the library itself has chosen full fp32 for what is left. */
    bool uses_tf32[TL_WORK_COUNT] = {0};
    TL_EACH(row, seen->rows)
        uses_tf32[tl_event_node(seen->account, row->event)->work] |=
            tl_kernel_uses_tf32(tl_event_name(seen, row->event));
    tl_finding *finding =
        explain_kernels(advice, TL_PLAIN_FP32_KERNEL, uses_tf32, left_on_tensor_cores);
    if (!finding)
        return;
    const tl_gpu *gpu = seen->report->gpu;
    bool tf32 = !gpu || has_tf32(gpu);
    finding->title = tl_phrase(advice, "%s in full fp32 take %s",
                               tl_event_kind(seen, finding->row->event) == TL_WORK_CONVOLUTION
                                   ? "Convolutions and matrix products"
                                   : "Matrix products",
                               tl_spell_share(advice, (double)finding->time_ns));
    tl_say(advice, "%s, most in %s", tl_spell_per_step(advice, (double)finding->time_ns),
           tl_spell_call(advice, finding->row));
    if (finding->row->instance)
        tl_say(advice, " (%s)",
               tl_spell_name(advice, tl_kernel_function(tl_event_name(seen, finding->row->event))));
    if (gpu)
        tl_say(advice, ". The %s's %s peak is %.1f times its fp32 peak.", gpu->name,
               tf32 ? "TF32" : "fp16", 1 / left_at_peak(gpu));
    else
        tl_say(advice, ". The gain depends on this GPU's peaks: give them with --gpu.");
    finding->evidence = tl_take_sentence(advice);
    finding->remedy = tf32 ? "If accuracy allows, turn on TF32 (in PyTorch, "
                             "torch.set_float32_matmul_precision(\"high\")), or use bf16 autocast."
                           : "If accuracy allows, use mixed precision (autocast).";
    if (gpu)
        tl_scale_savings(advice, finding);
    else if (tl_step_percent(seen, (double)finding->time_ns) >= LARGE_PERCENT)
        finding->command = tl_spell_command(advice, "tl-sum --by kernel --per-step", finding);
}

static double left_without_layout_changes(const tl_evidence *seen, uint32_t event) {
    return tl_event_kind(seen, event) == TL_WORK_CONVOLUTION ? 0 : NAN;
}

void tl_find_layout_changes(tl_advice *advice) {
    tl_finding *finding =
        explain_kernels(advice, TL_LAYOUT_KERNEL, NULL, left_without_layout_changes);
    if (!finding)
        return;
    tl_scale_savings(advice, finding);
    finding->title = tl_phrase(advice, "Layout changes around convolutions take %s",
                               tl_spell_share(advice, (double)finding->time_ns));
    finding->evidence =
        tl_phrase(advice, "%s, in %s; all of convolution takes %s.",
                  tl_spell_per_step(advice, (double)finding->time_ns),
                  tl_spell_count(advice, finding->count, "kernel"),
                  tl_spell_per_step(advice, advice->seen.wall_ns[TL_WORK_CONVOLUTION]));
    finding->remedy = "Keep the model and its inputs in channels_last (NHWC).";
}

static double all_left(const tl_evidence *seen, uint32_t event) {
    (void)seen;
    (void)event;
    return 1;
}

void tl_find_whole_graphs(tl_advice *advice) {
    tl_finding *finding = explain_kernels(advice, TL_WHOLE_GRAPH, NULL, all_left);
    if (!finding)
        return;
    finding->title = tl_phrase(advice, "Graphs take %s, and their kernels are not in the trace",
                               tl_spell_share(advice, (double)finding->time_ns));
    finding->evidence =
        tl_phrase(advice, "%s, in %s.", tl_spell_per_step(advice, (double)finding->time_ns),
                  tl_spell_count(advice, finding->count, "span"));
    finding->remedy = "Record again with nsys profile --cuda-graph-trace=node.";
    finding->command = tl_spell_command(advice, "tl-sum --by kernel --per-step", finding);
}

static bool is_compute_bound(const tl_call_row *row) {
    return row->roofline.compute_bound;
}

static bool is_misaligned(const tl_call_row *row) {
    const tl_cost *cost = &row->instance->model->cost;
    return is_compute_bound(row) &&
           (fmod(tl_cell_number(tl_cost_parameter(cost, "N")), ALIGNMENT) > 0 ||
            fmod(tl_cell_number(tl_cost_parameter(cost, "K")), ALIGNMENT) > 0);
}

static bool is_small(const tl_call_row *row) {
    return 1e3 * row->roofline.time_us < SHORTEST_KERNEL_NS;
}

static bool is_fp32(const tl_call_row *row) {
    return tl_text_ends(row->instance->model->cost.spec, "_fp32");
}

/* The first row whose kind fits and whose test holds for the op that the finding names. */
/* clang-format off */
static const struct {
    tl_work work; /* TL_WORK_COUNT for any */
    bool (*holds)(const tl_call_row *row);
    const char *remedy;
} remedies[] = {
    {TL_WORK_COUNT, is_small, "These calls are too small to fill the GPU: merge them, or enlarge the batch."},
    {TL_WORK_GEMM, is_misaligned, "Pad the matrices' sides to multiples of 64: the fastest kernels need aligned rows."},
    {TL_WORK_GEMM, is_compute_bound, "Tune the choice of kernel for this shape (TunableOp, max-autotune), or merge products that share an input."},
    {TL_WORK_GEMM, NULL, "Reading the operands bounds this shape: multiply more rows at once, merge products that share an input, or tune the choice of kernel."},
    {TL_WORK_ATTENTION, is_fp32, "The fastest attention kernels take only 16-bit types: if accuracy allows, use mixed precision (autocast)."},
    {TL_WORK_ATTENTION, NULL, "Compare the attention backends on this shape, or batch more sequences."},
    {TL_WORK_MOE, NULL, "Tune the expert kernels for this number of tokens, or run more tokens a step. The bytes assume even routing."},
    {TL_WORK_CONVOLUTION, NULL, "Let the library search for its fastest algorithm (cudnn.benchmark), or enlarge the batch."},
    {TL_WORK_INDEX, NULL, "Scattered access seldom nears the roofline. Sort or merge the indices, and write in place of concatenating."},
    {TL_WORK_NORM, NULL, "Try the vendor library's kernel for this norm, another memory format, or a compiled one."},
    {TL_WORK_COUNT, NULL, "Look for strided, broadcast or mixed-type operands; a kernel profiler shows what stalls it."},
};
/* clang-format on */

static const char *remedy_for(tl_id kind, const tl_call_row *row) {
    size_t i = 0;
    while ((remedies[i].work != TL_WORK_COUNT && remedies[i].work != kind) ||
           (remedies[i].holds && !remedies[i].holds(row)))
        i++;
    return remedies[i].remedy;
}

/* The part of a row's time that its roofline would save; 0 if there is none to speak of. */
static double room_in(const tl_call_row *row) {
    double least_ns = fmax(1e3 * row->roofline.time_us * (double)row->calls,
                           SHORTEST_KERNEL_NS * (double)row->calls);
    double percent = 100 * least_ns / (double)row->time_ns;
    return !isnan(row->roofline.time_us) && percent < WELL_TUNED ? 1 - percent / 100 : 0;
}

static void find_slow_kind(tl_advice *advice, tl_id kind) {
    const tl_evidence *seen = &advice->seen;
    const char *name = tl_spell_name(advice, tl_kind_text(seen, kind));
    tl_finding *finding = tl_propose(advice, name);
    double roofline_ns = 0;
    double most_ns = 0;
    TL_EACH(event, seen->events) {
        const tl_call_row *row = tl_event_row(seen, *event);
        if (tl_event_kind(seen, *event) != kind || tl_event_kind(seen, row->event) != kind ||
            advice->explained[*event] || !(room_in(row) > 0))
            continue;
        double time_ns = (double)tl_own_ns(seen, *event);
        tl_add_saving(advice, finding, *event, room_in(row) * time_ns);
        roofline_ns += tl_row_efficiency(row) / 100 * time_ns;
        finding->row = room_in(row) * (double)row->time_ns > most_ns ? row : finding->row;
        most_ns = fmax(most_ns, room_in(row) * (double)row->time_ns);
    }
    const tl_call_row *row = finding->row;
    if (!row)
        return;
    tl_flops_bytes work = tl_instance_work(row->instance);
    double efficiency = 100 * roofline_ns / (double)finding->time_ns;
    tl_scale_savings(advice, finding);
    tl_say(advice, "%s %s ops, led by %s, take %s", is_small(row) ? "Tiny" : "Slow", name,
           tl_spell_row(advice, row), tl_spell_share(advice, (double)finding->time_ns));
    if (!is_small(row))
        tl_say(advice, " at %.*f%% of their roofline", efficiency < 10, efficiency);
    finding->title = tl_take_sentence(advice);
    tl_say(advice, "Most is to gain on %s: %s of %s", tl_spell_call(advice, row),
           tl_spell_count(advice, row->calls, "call"),
           tl_spell_time(advice, (double)row->time_ns / (double)row->calls));
    if (is_small(row)) {
        tl_say(advice, ", with work for under %s.", tl_spell_time(advice, SHORTEST_KERNEL_NS));
        finding->cause = "The gain is for calls that take no longer than an empty kernel.";
    } else {
        tl_say(advice, ", at %.*f%% of the %s roofline (%.*f FLOPs a byte).",
               tl_row_efficiency(row) < 10, tl_row_efficiency(row),
               is_compute_bound(row) ? "compute" : "memory", work.flops < 100 * work.bytes,
               work.flops / work.bytes);
    }
    finding->evidence = tl_take_sentence(advice);
    finding->remedy = !is_small(row) && tl_event_is(seen, row->event, TL_GENERATED_KERNEL) &&
                              !tl_is_matrix_work(tl_event_node(seen->account, row->event)->work)
                          ? "A compiler made this kernel: let it tune the launch (max-autotune), "
                            "or write the kernel yourself."
                          : remedy_for(kind, row);
}

void tl_find_slow_kinds(tl_advice *advice) {
    for (tl_id kind = 0; kind < advice->seen.kind_count; kind++)
        if (tl_step_percent(&advice->seen, advice->seen.wall_ns[kind]) >= TL_LEAST_GAIN)
            find_slow_kind(advice, kind);
}

static bool is_unjudged(const tl_advice *advice, uint32_t event) {
    return !advice->explained[event] &&
           isnan(tl_event_row(&advice->seen, event)->roofline.time_us) &&
           advice->seen.account->events[event].gpu_class == TL_CLASS_COMPUTE;
}

static const char *missing_evidence(const tl_evidence *seen, const tl_call_row *row) {
    if (row->instance && tl_instance_evaluated(row->instance))
        return seen->report->gpu
                   ? "The GPU's peak for this element type is not known: give it with --gpu."
                   : "Give this GPU's peaks with --gpu.";
    uint32_t launch = seen->account->events[row->event].launch;
    if (!row->instance && launch != TL_NONE && seen->trace->kind_counts[TL_KIND_OP] &&
        tl_is_graph_launch(tl_node_name(seen->trace, launch)))
        return "Graph replays hide the shapes. Record a step without graphs too, and give it to "
               "--shapes-from.";
    if (tl_facts_have_fault(&seen->trace->facts, TL_FAULT_NO_SHAPES))
        return "Record again with record_shapes=True.";
    return "Measure these kernels with a kernel profiler (Nsight Compute, rocprof-compute).";
}

/* So that a short list of findings does not read as an all-clear. */
void tl_find_unmodelled(tl_advice *advice) {
    const tl_evidence *seen = &advice->seen;
    double *times_ns = TL_NEW(double, seen->kind_count);
    double total_ns = 0;
    tl_id kind = 0;
    TL_EACH(event, seen->events) {
        tl_id its = tl_event_kind(seen, *event);
        double time_ns = is_unjudged(advice, *event) ? (double)tl_own_ns(seen, *event) : 0;
        total_ns += time_ns;
        times_ns[its] += time_ns;
        kind = times_ns[its] > times_ns[kind] ? its : kind;
    }
    tl_free(times_ns);
    if (tl_step_percent(seen, total_ns) < LARGE_PERCENT)
        return;
    const char *name = tl_spell_name(advice, tl_kind_text(seen, kind));
    tl_finding *finding = tl_propose(advice, NULL);
    TL_EACH(event, seen->events) {
        if (tl_event_kind(seen, *event) == kind && is_unjudged(advice, *event)) {
            tl_add_saving(advice, finding, *event, (double)tl_own_ns(seen, *event) / 2);
            name_row(finding, tl_event_row(seen, *event));
        }
    }
    tl_scale_savings(advice, finding);
    finding->title =
        tl_phrase(advice, "Not judged: kernels with no roofline take %s",
                  tl_spell_share(advice, fmin(total_ns, (double)seen->budget.compute_ns *
                                                            (double)seen->step_count)));
    double gain = tl_gain_of(advice, finding, 1);
    tl_say(advice, "Their largest kind, %s, takes %s, most in %s. ", name,
           tl_spell_per_step(advice, (double)finding->time_ns), tl_spell_row(advice, finding->row));
    if (gain >= TL_LEAST_GAIN)
        tl_say(advice, "If it ran twice as fast, the %s would be %.0f%% shorter.",
               tl_period_word(advice), gain);
    else
        tl_say(advice, "The trace shows nothing that waits for it.");
    finding->evidence = tl_take_sentence(advice);
    finding->remedy = missing_evidence(seen, finding->row);
    finding->command = tl_spell_command(advice, "tl-whatif", finding);
}
