#include "report/stack.h"

#include "report/names.h"
#include "table/literal.h"
#include "tree/names.h"

enum { LONGEST_MODULE_NAME = 256 };

/* Frames that only pass a call along. */
static const char *const plumbing_starts[] = {"<built-in", "pybind11_builtins", "nn.Module:", NULL};
static const char *const plumbing_paths[] = {
    "triton/backends/",
    "torch/_ops.py",
    "torch/nn/modules/module.py",
    "torch/utils/_contextlib.py",
    "torch/utils/_device.py",
    "torch/_tensor.py",
    "torch/functional.py",
    "torch/overrides.py",
    "torch/_inductor/",
    "torch/_functorch/",
    "torch/distributed/c10d_logger.py",
    NULL,
};
static const char *const plumbing_functions[] = {
    "__torch_function__",
    "_call_impl",
    "_wrapped_call_impl",
    "decorate_context",
    "dispatch_wrapper",
    "handle_torch_function",
    "wrapper",
    "custom_wrapper",
    "wrapper_custom",
    "outer_wrapper",
    NULL,
};

/* A call stack: the shared elements, then those of each remainder, which ends at its `ends`. */
typedef struct {
    tl_strings texts;
    tl_indices elements;
    size_t shared;
    tl_indices ends;
} stack;

/* The outermost node that a chain shows: the walk starts at a root frame, or else at a root op. */
static size_t without_calls_above(const tl_trace *trace, const tl_indices *ancestors) {
    size_t count = ancestors->count;
    if (count && tl_node_at(trace, ancestors->items[count - 1])->kind == TL_KIND_FRAME)
        return count;
    while (count && tl_node_at(trace, ancestors->items[count - 1])->kind != TL_KIND_OP)
        count--;
    return count;
}

static void add_chain(stack *chains, const tl_trace *trace, uint32_t event, bool synthetic) {
    tl_indices ancestors = {0};
    for (uint32_t node = event; !synthetic && (node = tl_node_at(trace, node)->parent) != TL_NONE;)
        TL_PUSH(ancestors, node);
    tl_buffer text = {0};
    for (size_t i = without_calls_above(trace, &ancestors); i-- > 0;) {
        tl_text name = tl_node_name(trace, ancestors.items[i]);
        if (tl_node_at(trace, ancestors.items[i])->kind != TL_KIND_OP && !tl_text_has(name, "/") &&
            !tl_text_has(name, "::") && !tl_text_has(name, "nn.Module"))
            continue;
        text.size = 0;
        tl_put_without_indices(&text, name);
        TL_PUSH(chains->elements, tl_intern(&chains->texts, tl_buffer_text(&text)));
    }
    TL_PUSH(chains->elements, tl_intern(&chains->texts, tl_node_name(trace, event)));
    TL_PUSH(chains->ends, (uint32_t)chains->elements.count);
    tl_buffer_free(&text);
    TL_RELEASE(ancestors);
}

/* Turns whole chains into their common prefix and distinct remainders. */
static void factor(stack *chains) {
    tl_indices whole = chains->elements;
    tl_indices ends = chains->ends;
    chains->elements = chains->ends = (tl_indices){0};
    chains->shared = ends.count ? ends.items[0] : 0;
    for (size_t i = 1; i < ends.count; i++) {
        size_t same = 0;
        while (same < chains->shared && ends.items[i - 1] + same < ends.items[i] &&
               whole.items[same] == whole.items[ends.items[i - 1] + same])
            same++;
        chains->shared = same;
    }
    for (size_t i = 0; i < chains->shared; i++)
        TL_PUSH(chains->elements, whole.items[i]);
    tl_strings seen = {0};
    for (size_t i = 0; i < ends.count && ends.count > 1; i++) {
        size_t start = (i ? ends.items[i - 1] : 0) + chains->shared;
        tl_text bytes = {(const char *)(whole.items + start),
                         (ends.items[i] - start) * sizeof(uint32_t)};
        if (tl_intern(&seen, bytes) < chains->ends.count)
            continue;
        for (; start < ends.items[i]; start++)
            TL_PUSH(chains->elements, whole.items[start]);
        TL_PUSH(chains->ends, (uint32_t)chains->elements.count);
    }
    tl_strings_free(&seen);
    TL_RELEASE(whole);
    TL_RELEASE(ends);
}

static stack stack_of(const tl_instances *list, tl_row_slots slots) {
    stack chains = {0};
    size_t count = slots.order.count;
    for (size_t i = count - TL_MIN(count, TL_MOST_SLOTS); i < count; i++) {
        const tl_slot *slot = &slots.all[slots.order.items[i]];
        add_chain(&chains, slots.trace, slot->event, list->items[slot->instance].synthetic);
    }
    factor(&chains);
    return chains;
}

static void free_stack(stack *chains) {
    tl_strings_free(&chains->texts);
    TL_RELEASE(chains->elements);
    TL_RELEASE(chains->ends);
}

static tl_text element(const stack *chains, size_t place) {
    return tl_string(&chains->texts, chains->elements.items[place]);
}

static void put_elements(tl_buffer *buffer, const stack *chains, size_t start, size_t end) {
    for (; start < end; start++) {
        tl_put_python_comma(buffer);
        tl_put_python_string(buffer, element(chains, start));
    }
}

void tl_put_call_stack(tl_buffer *buffer, const tl_instances *list, tl_row_slots slots) {
    stack chains = stack_of(list, slots);
    tl_put_char(buffer, '[');
    put_elements(buffer, &chains, 0, chains.shared);
    for (size_t i = 0; i < chains.ends.count; i++) {
        tl_put_python_comma(buffer);
        tl_put_char(buffer, '[');
        put_elements(buffer, &chains, i ? chains.ends.items[i - 1] : chains.shared,
                     chains.ends.items[i]);
        tl_put_char(buffer, ']');
    }
    tl_put_char(buffer, ']');
    free_stack(&chains);
}

static tl_text after_last(tl_text text, const char *mark) {
    const char *found = tl_text_find_last(text, mark);
    return found ? tl_text_between(found + strlen(mark), tl_text_end(text)) : text;
}

static bool is_plumbing(tl_text frame) {
    return tl_fits_any(frame, plumbing_starts, tl_text_starts) ||
           tl_fits_any(frame, plumbing_paths, tl_text_has) ||
           tl_fits_any(after_last(frame, "): "), plumbing_functions, tl_text_is);
}

/* One past the last element with this text; 0 if there is none. */
static size_t end_of_last(const stack *chains, tl_text text) {
    tl_id id = tl_strings_find(&chains->texts, text);
    size_t end = chains->elements.count;
    while (end && chains->elements.items[end - 1] != id)
        end--;
    return end;
}

static tl_text entry_point(const stack *chains, tl_text op_name, const char *function) {
    size_t after_op = end_of_last(chains, op_name);
    after_op = after_op ? after_op : end_of_last(chains, tl_without_index(op_name));
    for (size_t place = after_op; after_op && place < chains->elements.count; place++) {
        tl_text frame = element(chains, place);
        if (tl_text_has(frame, ".py") && tl_text_has_any_case(after_last(frame, "): "), function))
            return frame;
    }
    for (size_t place = after_op ? after_op - 1 : 0; place-- > 0;)
        if (tl_text_has(element(chains, place), ".py") && !is_plumbing(element(chains, place)))
            return element(chains, place);
    return TL_TEXT("Not found");
}

void tl_put_entry_point(tl_buffer *buffer, const tl_instances *list, tl_row_slots slots,
                        tl_text op_name) {
    stack chains = stack_of(list, slots);
    tl_text function = tl_arena_copy(&chains.texts.arena, after_last(op_name, "::"));
    tl_put(buffer, entry_point(&chains, op_name, function.data));
    free_stack(&chains);
}

void tl_put_module_stack(tl_buffer *buffer, tl_report *report, uint32_t node) {
    tl_buffer name = {0};
    tl_put_char(buffer, '[');
    for (; node != TL_NONE; node = tl_report_nearest_module(report, node)) {
        tl_put_python_comma(buffer);
        tl_put_python_string(buffer,
                             tl_abridged(tl_node_name(report->trace, node), LONGEST_MODULE_NAME,
                                         LONGEST_MODULE_NAME, "..", &name));
    }
    tl_put_char(buffer, ']');
    tl_buffer_free(&name);
}
