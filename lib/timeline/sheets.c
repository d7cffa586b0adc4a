/* The views and bars of a timeline as rows. */
#include "timeline/drawing.h"

enum { LONGEST_TEXT = 400 };

typedef struct {
    int64_t view, step;
    const char *title, *run, *fix;
    int64_t origin_ns, time_ns, lead_ns, left_out;
} view_row;

typedef struct {
    int64_t view;
    tl_text lane;
    const char *holds;
    uint32_t depth, count;
    int64_t start_ns, time_ns, busy_ns;
    tl_text name, category;
    int64_t uid, link;
    tl_text op, shapes, types;
    double flop_rate, byte_rate;
    tl_text phase, layer, source, findings;
} bar_row;

#define OF_VIEW(member) TL_VALUE, TL_MEMBER(view_row, member)
#define OF_BAR(member) TL_VALUE, TL_MEMBER(bar_row, member)

/* clang-format off */
static const tl_field view_fields[] = {
    {"view",      OF_VIEW(view),      TL_IS_VIEW,      0,     "its number in its source"},
    {"title",     OF_VIEW(title),     TL_IS_NAME,      0,     "views of one title are shown together"},
    {"step",      OF_VIEW(step),      TL_IS_STEP,      0,     "empty for the whole trace"},
    {"run",       OF_VIEW(run),       TL_IS_FILE,      0,     "in a comparison, which of the two"},
    {"fix",       OF_VIEW(fix),       TL_IS_FINDING,   0,     "the key of a finding, if the view is simulated with its change"},
    {"origin_us", OF_VIEW(origin_ns), TL_IS_START,     TL_US, "when the step begins, with the trace's base time"},
    {"time_us",   OF_VIEW(time_ns),   TL_IS_TIME,      TL_US, "the step's length"},
    {"lead_us",   OF_VIEW(lead_ns),   TL_IS_HOST_TIME, TL_US, "how much earlier the view begins, to show the step's launches"},
    {"left_out",  OF_VIEW(left_out),  TL_IS_COUNT,     0,     "events without a bar, since they lie too deep or in the least busy lanes"},
    {0},
};

static const tl_field bar_fields[] = {
    {"view",        OF_BAR(view),      TL_IS_VIEW,      0,              "its row of timeline_views"},
    {"lane",        OF_BAR(lane),      TL_IS_LANE,      0,              "a thread, a stream, a GPU's idle time or the critical path"},
    {"holds",       OF_BAR(holds),     TL_IS_LEVEL,     0,              "which of those: host, stream, idle or path"},
    {"depth",       OF_BAR(depth),     TL_IS_DEPTH,     0,              "its row in the lane"},
    {"start_us",    OF_BAR(start_ns),  TL_IS_START,     TL_US,          "from the step's beginning"},
    {"time_us",     OF_BAR(time_ns),   TL_IS_TIME,      TL_US,          "its length"},
    {"events",      OF_BAR(count),     TL_IS_COUNT,     0,              "more than 1 where short neighbours are merged; the longest gives the name"},
    {"busy_us",     OF_BAR(busy_ns),   TL_IS_GPU_TIME,  TL_US,          "the summed durations of those"},
    {"name",        OF_BAR(name),      TL_IS_NAME,      0,              "the event, or the cause of idle time"},
    {"kind",        OF_BAR(category),  TL_IS_CATEGORY,  0,              "of work, of host event, of idle time, or the class on the critical path"},
    {"UID",         OF_BAR(uid),       TL_IS_UID,       0,              "of the event"},
    {"link_UID",    OF_BAR(link),      TL_IS_LINK,      0,              "a GPU event's launch, the event that ends a gap, or the one that the path is in"},
    {"op",          OF_BAR(op),        TL_IS_PARENT,    0,              "the nearest above it"},
    {"shapes",      OF_BAR(shapes),    TL_IS_SHAPES,    0,              "of the op's inputs"},
    {"types",       OF_BAR(types),     TL_IS_TYPES,     0,              "of the op's inputs"},
    {"TFLOP/s",     OF_BAR(flop_rate), TL_IS_FLOP_RATE, TL_TFLOP_PER_S, "by the op's model"},
    {"TB/s",        OF_BAR(byte_rate), TL_IS_BYTE_RATE, TL_TB_PER_S,    "by the op's model"},
    {"phase",       OF_BAR(phase),     0,               0,              "a label, as in tl-sum"},
    {"layer",       OF_BAR(layer),     0,               0,              "a label, as in tl-sum"},
    {"source line", OF_BAR(source),    TL_IS_FILE,      0,              "with --frames: the innermost frame outside PyTorch; of a backward op, that of its forward op"},
    {"findings",    OF_BAR(findings),  TL_IS_FINDING,   0,              "the keys of those that are about it, a line each"},
    {0},
};
/* clang-format on */

const tl_sheet_def tl_views_def = {"timeline_views", "The steps that the page's timeline shows.",
                                   view_fields};
const tl_sheet_def tl_bars_def = {"timeline", "The bars of those views.", bar_fields};

bool tl_offer_timeline(tl_writer *writer) {
    bool views = tl_writer_offer(writer, &tl_views_def);
    return tl_writer_offer(writer, &tl_bars_def) || views;
}

void tl_add_timeline(tl_writer *writer, tl_timeline_sheets *sheets) {
    const tl_sheet_def *defs[] = {&tl_views_def, &tl_bars_def};
    tl_sheet *made[] = {sheets->views, sheets->bars};
    for (size_t i = 0; i < TL_COUNT_OF(defs); i++)
        if (tl_writer_wants(writer, defs[i]))
            tl_writer_add(writer, defs[i], made[i]);
        else
            tl_sheet_free(made[i]);
    *sheets = (tl_timeline_sheets){0};
}

static tl_text brief(tl_text text) {
    return text.size > LONGEST_TEXT ? tl_text_characters(text, LONGEST_TEXT) : text;
}

static tl_text name_of(const tl_trace *trace, uint32_t node) {
    return node == TL_NONE ? TL_ABSENT : brief(tl_node_name(trace, node));
}

static int64_t uid_of(const tl_trace *trace, uint32_t node) {
    return node == TL_NONE ? TL_MISSING : tl_node_at(trace, node)->uid;
}

/* `launch` is the node itself, or for a GPU event the one that launched it. */
static void describe_node(tl_scene *scene, uint32_t node, uint32_t launch, bar_row *row) {
    const tl_trace *trace = scene->account->trace;
    row->name = name_of(trace, node);
    row->uid = uid_of(trace, node);
    row->op = name_of(trace, scene->ops[node]);
    uint32_t shaped = tl_node_at(trace, node)->kind == TL_KIND_OP ? node : scene->ops[node];
    if (shaped != TL_NONE) {
        row->shapes = brief(tl_tag_find(tl_node_tags(trace, shaped), "dims"));
        row->types = brief(tl_tag_find(tl_node_tags(trace, shaped), "types"));
    }
    uint32_t caller = scene->forward_ops[node] == TL_NONE ? launch : scene->forward_ops[node];
    uint32_t site = caller == TL_NONE ? TL_NONE : tl_site_of(&scene->sites, TL_SITE_FRAME, caller);
    if (site != TL_NONE && tl_node_at(trace, site)->kind == TL_KIND_FRAME)
        row->source = name_of(trace, site);
}

static void describe_host(tl_scene *scene, uint32_t node, bar_row *row, tl_buffer *text) {
    const tl_trace *trace = scene->account->trace;
    const tl_thread *thread = tl_node_thread(trace, node);
    describe_node(scene, node, node, row);
    row->holds = TL_HOST_LANE;
    row->category = tl_text_of(tl_kind_name(tl_node_at(trace, node)->kind));
    tl_put_format(text, "thread %.*s", TL_BRIEF(thread->tid));
}

static void put_gpu(tl_buffer *text, const tl_account *account, uint32_t gpu) {
    if (account->gpus.count > 1)
        tl_put_format(text, "GPU %.*s ", TL_BRIEF(account->gpus.items[gpu].id));
}

static void describe_event(tl_scene *scene, uint32_t event, bar_row *row, tl_buffer *text) {
    const tl_account *account = scene->account;
    const tl_account_event *its = &account->events[event];
    double time_ns = (double)tl_event_node(account, event)->dur_ns;
    describe_node(scene, account->trace->gpu.items[event], its->launch, row);
    row->holds = TL_STREAM_LANE;
    row->category = brief(tl_string(&account->labels, its->work));
    row->link = uid_of(account->trace, its->launch);
    row->flop_rate = tl_ratio(scene->costs[event].work.flops, 1e3 * time_ns);
    row->byte_rate = tl_ratio(scene->costs[event].work.bytes, 1e3 * time_ns);
    row->phase = tl_string(&account->labels, tl_label_of(scene->labeller, TL_LABEL_PHASE, event));
    row->layer = tl_string(&account->labels, tl_label_of(scene->labeller, TL_LABEL_LAYER, event));
    put_gpu(text, account, tl_event_gpu(account, event));
    tl_put_format(text, "stream %.*s", TL_BRIEF(account->streams.items[its->stream].name));
}

static void describe_gap(tl_scene *scene, const tl_idle_time *idle, bar_row *row, tl_buffer *text) {
    tl_account *account = scene->account;
    const tl_trace *trace = account->trace;
    row->holds = TL_IDLE_LANE;
    row->category = idle->cause == TL_IDLE_HOST ? TL_TEXT("idle for the host") : TL_TEXT("idle");
    row->link = uid_of(trace, idle->after == TL_NONE ? TL_NONE : trace->gpu.items[idle->after]);
    row->phase =
        tl_string(&account->labels, tl_idle_label_of(scene->labeller, TL_LABEL_PHASE, idle));
    put_gpu(text, account, idle->gpu);
    tl_put_string(text, account->gpus.count > 1 ? "idle" : "GPU idle");
    size_t lane_size = text->size;
    tl_put_idle_name(text, account, &scene->sites, idle);
    row->lane = tl_text_first(tl_buffer_text(text), lane_size);
    row->name = brief(tl_text_after(tl_buffer_text(text), lane_size));
}

static void describe_leg(const tl_trace *trace, const tl_path_leg *leg, bar_row *row,
                         tl_buffer *text) {
    tl_put_leg_name(text, trace, leg);
    row->holds = TL_PATH_LANE;
    row->lane = TL_TEXT("critical path");
    row->name = brief(tl_buffer_text(text));
    row->category = tl_text_of(tl_path_class_names[leg->class]);
    row->link = uid_of(trace, leg->node);
}

static bar_row described(const tl_drawing *drawing, const tl_bar *bar, tl_buffer *text) {
    tl_scene *scene = drawing->scene;
    bar_row row = {.uid = TL_MISSING, .link = TL_MISSING, .flop_rate = NAN, .byte_rate = NAN};
    const bar_row blank = row;
    if (bar->is_stream)
        describe_event(scene, bar->item, &row, text);
    else if (bar->lane >> 32 == TL_OF_HOST)
        describe_host(scene, bar->item, &row, text);
    else if (bar->lane >> 32 == TL_OF_PATH)
        describe_leg(scene->account->trace, &drawing->legs.items[bar->item], &row, text);
    else
        describe_gap(scene, &drawing->gaps.items[bar->item], &row, text);
    row.lane = row.lane.data ? row.lane : tl_buffer_text(text);
    if (drawing->view->fix)
        row.flop_rate = row.byte_rate = NAN;
    if (bar->count == 1)
        return row;
    bar_row merged = blank;
    merged.lane = row.lane;
    merged.holds = row.holds;
    merged.name = row.name;
    merged.category = row.category;
    return merged;
}

void tl_add_drawing(tl_timeline_sheets *sheets, const tl_drawing *drawing) {
    const tl_scene *scene = drawing->scene;
    const tl_step_view *view = drawing->view;
    int64_t origin_ns = drawing->period.start_ns;
    if (!sheets->views)
        *sheets = (tl_timeline_sheets){tl_empty_sheet(&tl_views_def), tl_empty_sheet(&tl_bars_def)};
    view_row about = {(int64_t)sheets->views->row_count + 1,
                      view->step ? view->step->number : TL_MISSING,
                      view->step ? view->title : "Whole trace",
                      scene->run,
                      view->fix,
                      tl_add(origin_ns, tl_base_time_ns(&scene->account->trace->facts)),
                      drawing->period.end_ns - origin_ns,
                      origin_ns - drawing->shown.start_ns,
                      drawing->left_out};
    tl_add_row(sheets->views, view_fields, &about);
    tl_buffer text = {0};
    tl_buffer keys = {0};
    TL_EACH(bar, drawing->bars) {
        text.size = keys.size = 0;
        for (size_t i = 0; i < scene->keys.count; i++)
            if (bar->findings >> i & 1)
                tl_put_format(&keys, "%s%s", keys.size ? "\n" : "", scene->keys.items[i]);
        bar_row row = described(drawing, bar, &text);
        row.view = about.view;
        row.depth = bar->depth;
        row.count = bar->count;
        row.start_ns = bar->time.start_ns - origin_ns;
        row.time_ns = bar->time.end_ns - bar->time.start_ns;
        row.busy_ns = bar->busy_ns;
        row.findings = keys.size ? tl_buffer_text(&keys) : TL_ABSENT;
        tl_add_row(sheets->bars, bar_fields, &row);
    }
    tl_buffer_free(&text);
    tl_buffer_free(&keys);
}
