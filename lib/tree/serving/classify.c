/* The batch size and the mode of a capture trace that no index describes. */
#include "base/map.h"
#include "tree/serving/captures.h"
#include "tree/step_label.h"

typedef struct {
    int64_t size;
    uint64_t count;
} first_dimension;

typedef struct {
    size_t label_count, dummy_run_count, graph_count;
    int64_t label_start_ns, label_size; /* of the earliest label */
    tl_capture_mode label_mode;
    TL_VECTOR(first_dimension) dimensions; /* in order of first appearance */
    tl_map place_of_dimension;
} evidence;

tl_capture_mode tl_capture_mode_named(tl_text name) {
    return tl_text_is(name, "FULL")        ? TL_MODE_FULL
           : tl_text_is(name, "PIECEWISE") ? TL_MODE_PIECEWISE
                                           : TL_MODE_OTHER;
}

static void count_dimension(evidence *seen, int64_t size) {
    uint32_t place = tl_map_get(&seen->place_of_dimension, (uint64_t)size);
    if (place == TL_NONE) {
        place = (uint32_t)seen->dimensions.count;
        tl_map_set(&seen->place_of_dimension, (uint64_t)size, place);
        TL_PUSH(seen->dimensions, (first_dimension){size});
    }
    seen->dimensions.items[place].count++;
}

/* The shape of a tensor opens at depth 2. Those of a list of tensors lie deeper. */
static void count_dimensions(evidence *seen, tl_text dims) {
    size_t depth = 0;
    for (size_t at = 0; at < dims.size; at++) {
        depth -= dims.data[at] == ']';
        if (dims.data[at] != '[' || ++depth != 2)
            continue;
        tl_text digits = {dims.data + at + 1, 0};
        while (at + 1 + digits.size < dims.size && tl_is_digit(digits.data[digits.size]))
            digits.size++;
        int64_t size;
        if (tl_parse_integer(digits, &size))
            count_dimension(seen, size);
    }
}

static void note_label(evidence *seen, const tl_event *range) {
    int64_t size;
    tl_text mode;
    if (!tl_parse_capture_label(range->name, &size, &mode))
        return;
    if (!seen->label_count++ || range->start_ns < seen->label_start_ns) {
        seen->label_start_ns = range->start_ns;
        seen->label_size = size;
        seen->label_mode = tl_capture_mode_named(mode);
    }
}

static void note_event(evidence *seen, const tl_event *event) {
    static const char runner[] = "vllm/v1/worker/gpu_model_runner.py(";
    seen->dummy_run_count +=
        tl_text_starts(event->name, runner) && tl_text_has(event->name, "): _dummy_run");
    if (event->kind == TL_KIND_RANGE)
        note_label(seen, event);
    else if (event->kind == TL_KIND_API)
        seen->graph_count += tl_text_has(event->name, "StreamBeginCapture");
    else if (event->kind == TL_KIND_OP)
        count_dimensions(seen, tl_tag_find(event->tags, "dims"));
}

static bool note_line(void *seen, const tl_line *line, tl_error *error) {
    (void)error;
    if (line->kind == TL_LINE_EVENT)
        note_event(seen, &line->event);
    return true;
}

static void conclude(const evidence *seen, tl_capture *capture) {
    if (seen->label_count && seen->label_count == seen->dummy_run_count) {
        capture->batch_size = seen->label_size;
        capture->mode = seen->label_mode;
        return;
    }
    first_dimension commonest = {TL_MISSING};
    TL_EACH(dimension, seen->dimensions)
        if (dimension->count > commonest.count)
            commonest = *dimension;
    capture->batch_size = commonest.size;
    capture->mode = seen->graph_count <= 1 ? TL_MODE_FULL : TL_MODE_PIECEWISE;
}

/* SGLang records one whole graph a file, and names it like DecodeCudaGraphRunner_bs_8_rank0.json.
 * The other runners are those of draft models, whose graphs would pass for the target's. */
static bool classify_by_name(tl_capture *capture) {
    static const char target[] = "DecodeCudaGraphRunner_bs_";
    tl_text name = tl_base_name(tl_text_of(capture->path));
    if (!tl_text_has(name, "GraphRunner"))
        return false;
    const char *digits = tl_text_starts(name, target) ? name.data + strlen(target) : "";
    capture->counts_requests =
        tl_parse_integer((tl_text){digits, strspn(digits, "0123456789")}, &capture->batch_size);
    capture->mode = capture->counts_requests ? TL_MODE_FULL : TL_MODE_OTHER;
    return true;
}

bool tl_capture_classify(tl_capture *capture) {
    if (classify_by_name(capture))
        return true;
    tl_error error = {0};
    evidence seen = {0};
    tl_capture_parse(capture->path, (tl_sink){note_line, &seen}, &error);
    conclude(&seen, capture);
    TL_RELEASE(seen.dimensions);
    tl_map_free(&seen.place_of_dimension);
    return !error.failed;
}
