#include "tree/names.h"

#include "formats/vendor.h"
static const char module_prefix[] = "nn.Module:";

static const char *const engine_prefixes[] = {
    "vllm::", "_rocm_C::", "aiter::", "sgl_kernel::", "sglang_profiler::", NULL};

static const char *const bookkeeping_ops[] = {
    "_reshape_alias",
    "_unsafe_view",
    "alias",
    "as_strided",
    "as_strided_",
    "chunk",
    "detach",
    "detach_",
    "empty",
    "empty_like",
    "empty_strided",
    "expand",
    "expand_as",
    "flatten",
    "lift_fresh",
    "narrow",
    "new_empty",
    "permute",
    "record_stream",
    "reshape",
    "resize_",
    "resolve_conj",
    "resolve_neg",
    "result_type",
    "select",
    "slice",
    "split",
    "split_with_sizes",
    "squeeze",
    "t",
    "to",
    "transpose",
    "unbind",
    "unflatten",
    "unsqueeze",
    "view",
    "view_as",
};

tl_call_role tl_call_role_of(tl_text name) {
    if (tl_is_graph_launch(name))
        return TL_CALL_LAUNCHES_GRAPH;
    if (tl_text_matches(name, "*Launch*Kernel*") || tl_text_has(name, "KernelLaunch"))
        return TL_CALL_LAUNCHES_KERNEL;
    return tl_text_has(name, "StreamBeginCapture") ? TL_CALL_BEGINS_CAPTURE
           : tl_text_has(name, "StreamEndCapture") ? TL_CALL_ENDS_CAPTURE
                                                   : TL_CALL_OTHER;
}

tl_wait_kind tl_wait_kind_named(tl_text name) {
    name = tl_without_call_variant(name);
    if (!tl_text_ends(name, "Synchronize"))
        return tl_memory_call_of(name) == TL_FREES ? TL_WAIT_FREE : TL_WAIT_NONE;
    if (tl_fits_any(name, TL_LIST("DeviceSynchronize", "CtxSynchronize", "ThreadSynchronize"),
                    tl_text_ends))
        return TL_WAIT_DEVICE;
    return tl_text_ends(name, "StreamSynchronize") ? TL_WAIT_STREAM : TL_WAIT_EVENT;
}

bool tl_is_stream_wait(tl_text name) {
    return tl_text_has(name, "StreamWaitEvent");
}

bool tl_is_optimizer_step(tl_text name) {
    return tl_text_is(name, "Optimizer.step") || tl_text_starts(name, "Optimizer.step#");
}

bool tl_is_graph_launch(tl_text name) {
    return tl_text_has_any_case(name, "graphlaunch");
}

bool tl_is_ordering_call(tl_text name) {
    return tl_is_waiting_call(name) || tl_is_stream_wait(name) || tl_text_has(name, "EventRecord");
}

bool tl_is_bookkeeping_op(tl_text name) {
    for (size_t i = 0; i < TL_COUNT_OF(bookkeeping_ops) && tl_text_starts(name, "aten::"); i++)
        if (tl_text_is(tl_text_after(name, strlen("aten::")), bookkeeping_ops[i]))
            return true;
    return false;
}

bool tl_is_engine_op(tl_text name) {
    return tl_fits_any(name, engine_prefixes, tl_text_starts);
}

bool tl_is_autograd_wrapper(tl_text name) {
    return tl_text_starts(name, "autograd::engine::evaluate_function:");
}

bool tl_is_module_frame(tl_text name) {
    return tl_text_starts(name, module_prefix);
}

bool tl_is_recompute_frame(tl_text name) {
    return tl_text_has(name, "torch/utils/checkpoint.py") && tl_text_has(name, "recompute_fn");
}

bool tl_is_user_frame(tl_text name) {
    const char *suffix = tl_text_find(name, ".py(");
    tl_text path = suffix ? tl_text_between(name.data, suffix) : TL_ABSENT;
    return suffix && !tl_text_starts(path, "torch/") && !tl_text_has(path, "/torch/");
}

int64_t tl_profiler_step(tl_text name) {
    static const char prefix[] = "ProfilerStep#";
    return tl_text_starts(name, prefix)
               ? tl_value_integer(tl_text_after(name, strlen(prefix)), TL_MISSING)
               : TL_MISSING;
}

tl_text tl_without_index(tl_text name) {
    size_t size = name.size;
    while (size && tl_is_digit(name.data[size - 1]))
        size--;
    return size && size < name.size && name.data[size - 1] == '_' ? tl_text_first(name, size - 1)
                                                                  : name;
}

void tl_put_without_indices(tl_buffer *buffer, tl_text name) {
    for (size_t at = 0; at < name.size;) {
        size_t end = at + 1;
        while (name.data[at] == '_' && end < name.size && tl_is_digit(name.data[end]))
            end++;
        if (end == at + 1)
            tl_put_char(buffer, name.data[at]);
        at = end;
    }
}

tl_text tl_module_instance(tl_text frame) {
    return tl_text_trim(tl_text_after(frame, strlen(module_prefix)));
}

tl_text tl_module_class(tl_text frame) {
    return tl_without_index(tl_module_instance(frame));
}

bool tl_name_fits(tl_text name, const char *pattern) {
    return tl_text_matches(name, pattern) ||
           (tl_is_module_frame(name) && (tl_text_matches(tl_module_instance(name), pattern) ||
                                         tl_text_matches(tl_module_class(name), pattern)));
}

bool tl_name_fits_any(tl_text name, tl_words patterns) {
    TL_EACH(pattern, patterns)
        if (tl_name_fits(name, *pattern))
            return true;
    return false;
}
