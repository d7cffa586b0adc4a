/* The sheets of TraceLens's report on Genesis and Taichi physics runs. */
#include "report/layout.h"

#include "base/input.h"
#include "report/notes.h"
#include "tracelens/genesis/steady.h"
#include "tracelens/rocprof/kernels.h"
#include "json/value.h"

#define WALL_TIME "wall_time="

enum { DEFAULT_LAST_S = 5, LARGEST_MANIFEST = 16 << 20 };
enum { TOP_KERNELS = 10, LONGEST_NAME = 52, CUT_NAME = 49 };

/* The last seconds are this much longer than the wall time that the run's log gives. */
static const double wall_time_margin = 1.05;
/* Keeps any span of nanoseconds well within 64 bits. */
static const double longest_span_s = 1e9;

static const tl_name_category categories[] = {
    {"Rigid Body Solver",
     TL_LIST("_kernel_solve_body", "_kernel_solve_one_iter", "func_solve_body", "func_solve_init",
             "_kernel_linesearch", "_kernel_solve_iter_post_linesearch",
             "_kernel_update_constraint", "_kernel_update_gradient", "_kernel_cg_save",
             "_kernel_update_search_direction", "kernel_compute_mass_matrix")},
    {"Broadphase Collision", TL_LIST("func_broad_phase")},
    {"Narrowphase Collision",
     TL_LIST("_func_narrowphase", "_func_prepare_gjk", "_func_reset_narrowphase")},
    {"Contact Management", TL_LIST("func_sort_contacts", "func_update_contact")},
    {"Time Integration", TL_LIST("kernel_step_1", "kernel_step_2", "func_update_qacc")},
    {"Constraints", TL_LIST("add_equality_constraints", "add_inequality_constraints")},
    {"Forward Kinematics", TL_LIST("kernel_forward_kinematics", "kernel_update_verts")},
    {"Geometry / AABB", TL_LIST("kernel_update_geom", "kernel_bit_reduction")},
    {"Memory Ops (ROCm)",
     TL_LIST("__amd_rocclr_copyBuffer", "__amd_rocclr_fillBuffer", "__amd_rocclr_initHeap")},
    {"Runtime Init",
     TL_LIST("runtime_initialize", "runtime_get_memory", "runtime_allocate", "fill_ndarray",
             "kernel_init_geom", "kernel_init_vvert", "ext_arr_to_ndarray")},
    {"PyTorch Runtime", TL_LIST("at::native::", "elementwise_kernel")},
    {"Other"},
};

static const char *const manifest_keys[] = {"timestamp", "n_envs", "num_steps", "precision"};

typedef struct {
    double gap_ms, last_s;
    const char *run_log, *manifest;
    bool whole_run;
} genesis_settings;

static const genesis_settings defaults = {.gap_ms = 1000, .last_s = NAN};

#define AT(member) offsetof(genesis_settings, member)

static const tl_option options[] = {
    {"steady-state-gap-ms", 0, TL_OPTION_NUMBER, AT(gap_ms), "MS",
     "the steady state may begin after a gap this long (default: 1000)"},
    {"steady-state-fallback-s", 0, TL_OPTION_NUMBER, AT(last_s), "S",
     "or be this many last seconds (default: from --run-log, else 5)"},
    {"run-log", 0, TL_OPTION_STRING, AT(run_log), "FILE", "a log that gives " WALL_TIME "SECONDSs"},
    {"whole-run", 0, TL_OPTION_FLAG, AT(whole_run), NULL,
     "do not limit gpu_timeline to the steady state"},
    {"manifest", 0, TL_OPTION_STRING, AT(manifest), "FILE", "a capture's manifest, for --notes"},
    {0},
};

/* NaN if the text states none. */
static double wall_time_in(tl_text text) {
    for (const char *found; (found = tl_text_find(text, WALL_TIME));) {
        text = tl_text_between(found + strlen(WALL_TIME), tl_text_end(text));
        size_t size = 0;
        while (size < text.size && (tl_is_digit(text.data[size]) || text.data[size] == '.'))
            size++;
        double seconds;
        if (tl_text_starts(tl_text_after(text, size), "s") &&
            tl_parse_double(tl_text_first(text, size), &seconds))
            return seconds;
    }
    return NAN;
}

/* A log may be long, so only the end of each window is kept, in case the words straddle it. */
static bool read_run_log(genesis_settings *settings, tl_error *error) {
    enum { OVERLAP = 256 };
    tl_input log;
    bool opened = tl_input_open(&log, settings->run_log, error);
    while (opened && isnan(settings->last_s) && tl_input_more(&log)) {
        tl_text window = tl_input_window(&log);
        settings->last_s = wall_time_margin * wall_time_in(window);
        log.at = log.end - TL_MIN(window.size, OVERLAP);
    }
    bool ok = opened && tl_input_check(&log, error);
    tl_input_close(&log);
    return ok;
}

static bool prepare(void *own, tl_report_plan *plan, tl_error *error) {
    (void)plan;
    genesis_settings *settings = own;
    if (settings->gap_ms < 0 || settings->last_s < 0)
        return tl_fail_usage(error, "--steady-state-gap-ms and --steady-state-fallback-s take a "
                                    "number, 0 or more");
    if (settings->run_log && !read_run_log(settings, error))
        return false;
    if (isnan(settings->last_s))
        settings->last_s = DEFAULT_LAST_S;
    return true;
}

static void note_manifest(tl_sheet *notes, const char *path, tl_error *error) {
    tl_buffer text = {0};
    tl_buffer line = {0};
    tl_json_document document = {0};
    tl_arena arena = {0};
    tl_read_file(path, LARGEST_MANIFEST, &text, error);
    tl_json manifest = tl_json_parse(&document, tl_buffer_text(&text));
    if (!error->failed && tl_json_type_of(manifest) != TL_JSON_OBJECT)
        tl_message("%s: warning: the manifest is not a JSON object, so its values are left out",
                   path);
    for (size_t i = 0; i < TL_COUNT_OF(manifest_keys); i++) {
        tl_text value = tl_json_text(tl_json_member(manifest, manifest_keys[i]), &arena);
        if (value.data) {
            tl_put_format(&line, "%s: %.*s", manifest_keys[i], TL_SPELL(value));
            tl_notes_add(notes, &line);
        }
    }
    tl_arena_free(&arena);
    tl_json_free(&document);
    tl_buffer_free(&line);
    tl_buffer_free(&text);
}

static void note_steady_state(tl_sheet *notes, tl_steady_state state, double last_s) {
    tl_buffer line = {0};
    tl_put_string(&line, "Steady state: ");
    if (state.rule == TL_STEADY_SINGLE)
        tl_put_string(&line, "single_dispatch");
    else if (state.rule == TL_STEADY_AFTER_GAP)
        tl_put_format(&line, "after_max_gap_%.1fms", (double)state.gap_ns / 1e6);
    else
        tl_put_format(&line, "last_%.1fs", last_s);
    tl_put_format(&line, ", %zu kernel%s, %.1f%% GPU utilisation over a window of %.3f ms",
                  state.kernel_count, state.kernel_count == 1 ? "" : "s",
                  100 * tl_ratio_or_zero((double)state.busy_ns, (double)state.window_ns),
                  (double)state.window_ns / 1e6);
    tl_notes_add(notes, &line);
    tl_buffer_free(&line);
}

static tl_sheet *top_kernels(tl_kernel_table *table) {
    static const char *const titles[] = {"Count", TL_KERNEL_TOTAL_COLUMN, TL_SHARE_COLUMN,
                                         "Category"};
    tl_sheet *summary = tl_kernel_summary(table);
    tl_sheet *top = tl_sheet_new(TL_TEXT("top_kernels"));
    tl_buffer shown = {0};
    for (size_t row = 0; row < TL_MIN(summary->row_count, TOP_KERNELS); row++) {
        tl_text name = tl_cell_text(tl_sheet_get(summary, row, 0));
        tl_sheet_add_row(top);
        tl_sheet_put(top, "name",
                     tl_text_cell(tl_abridged(name, LONGEST_NAME, CUT_NAME, "...", &shown)));
        for (size_t i = 0; i < TL_COUNT_OF(titles); i++)
            tl_sheet_put(top, titles[i], tl_cell_under(summary, row, titles[i]));
    }
    tl_buffer_free(&shown);
    tl_sheet_free(summary);
    return top;
}

/* The time within the window that copies and memsets cover, alone or with its kernels. */
static int64_t covered_ns(const tl_trace *trace, tl_steady_state state, bool with_kernels) {
    tl_intervals parts = {0};
    TL_EACH(node, trace->gpu) {
        tl_interval time = tl_node_interval(trace, *node);
        if (tl_node_at(trace, *node)->kind == TL_KIND_KERNEL &&
            (!with_kernels || time.start_ns < state.start_ns))
            continue;
        time.start_ns = TL_MAX(time.start_ns, state.start_ns);
        time.end_ns = TL_MIN(time.end_ns, tl_add(state.start_ns, state.window_ns));
        if (time.start_ns < time.end_ns)
            TL_PUSH(parts, time);
    }
    int64_t sum_ns = tl_intervals_merge(&parts);
    TL_RELEASE(parts);
    return sum_ns;
}

static void write_sheets(tl_report *report, const void *own) {
    const genesis_settings *settings = own;
    tl_kernel_table table;
    tl_kernel_table_open(&table, report, (tl_classifier){categories, .exact_case = true});
    tl_steady_state state =
        tl_find_steady_state(report->trace, (tl_span){table.nodes.items, table.nodes.count},
                             (int64_t)(fmin(settings->gap_ms, longest_span_s * 1e3) * 1e6),
                             (int64_t)(fmin(settings->last_s, longest_span_s) * 1e9));
    if (tl_report_wants_optional(report, "answer", report->settings->notes)) {
        tl_sheet *notes = tl_notes_new();
        if (settings->manifest)
            note_manifest(notes, settings->manifest, report->error);
        if (state.kernel_count && !settings->whole_run)
            note_steady_state(notes, state, settings->last_s);
        tl_report_add(report, notes);
    }
    if (settings->whole_run)
        tl_add_whole_timeline(&table);
    else
        tl_add_timeline_of(report, state.window_ns, state.busy_ns,
                           covered_ns(report->trace, state, false),
                           covered_ns(report->trace, state, true));
    tl_add_kernel_sheets(&table, &tl_kernel_defaults, tl_report_add);
    if (tl_report_wants_optional(report, "top_kernels", report->settings->notes))
        tl_report_add(report, top_kernels(&table));
    tl_kernel_table_close(&table);
}

const tl_layout tl_layout_genesis = {
    .name = "genesis",
    .title = "With --layout genesis",
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .prepare = prepare,
    .write = write_sheets,
};
