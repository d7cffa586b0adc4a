/* The sheets of TraceLens's report on Genesis and Taichi physics runs. */
#include "report/layout.h"

#include "base/input.h"
#include "report/sheets.h"
#include "tracelens/genesis/steady.h"
#include "tracelens/rocprof/kernels.h"
#include "json/value.h"

#define WALL_TIME "wall_time="

enum { DEFAULT_LAST_S = 5, LARGEST_MANIFEST = 16 << 20 };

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
    genesis_settings *settings = own;
    tl_rocprof_kernels_plan(plan);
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
            tl_add_note(notes, &line);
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
    tl_add_note(notes, &line);
    tl_buffer_free(&line);
}

typedef struct {
    tl_rocprof_kernels all;
    const genesis_settings *settings;
    tl_steady_state state;
} genesis_run;

static tl_sheet *make_notes(const tl_sheet_def *def, void *context) {
    const genesis_run *run = context;
    tl_sheet *notes = tl_empty_sheet(def);
    if (run->settings->manifest)
        note_manifest(notes, run->settings->manifest, run->all.table.report->error);
    if (run->state.kernel_count && !run->settings->whole_run)
        note_steady_state(notes, run->state, run->settings->last_s);
    return notes;
}

static tl_sheet *make_timeline(const tl_sheet_def *def, void *context) {
    const genesis_run *run = context;
    if (run->settings->whole_run)
        return tl_rocprof_timeline(def, context);
    tl_interval window = {run->state.start_ns, tl_add(run->state.start_ns, run->state.window_ns)};
    return tl_rocprof_timeline_of(def, run->all.table.report->account, window,
                                  run->state.window_ns);
}

/* clang-format off */
static const tl_sheet_def *const sheets[] = {
    &(const tl_sheet_def){"answer", "The manifest and the steady state, in words.", tl_note_fields, make_notes, .needs = TL_WITH_NOTES},
    &(const tl_sheet_def){"gpu_timeline", "Where the time of the steady state goes.", tl_time_part_fields, make_timeline},
    &tl_rocprof_summary_sheet, &tl_rocprof_category_sheet, &tl_rocprof_details_sheet,
    &tl_rocprof_short_sheet, &tl_rocprof_histogram_sheet, &tl_rocprof_top_sheet, NULL,
};
/* clang-format on */

static void write_sheets(tl_report *report, const void *own) {
    const genesis_settings *settings = own;
    genesis_run run = {
        tl_rocprof_kernels_read(report, (tl_classifier){categories, .exact_case = true}), settings};
    tl_event_table *table = &run.all.table;
    run.state =
        tl_find_steady_state(report->account, (tl_span){table->kernels.items, table->kernels.count},
                             (int64_t)(fmin(settings->gap_ms, longest_span_s * 1e3) * 1e6),
                             (int64_t)(fmin(settings->last_s, longest_span_s) * 1e9));
    unsigned features = TL_WITH_KERNEL_SUMMARY | (report->settings->notes ? TL_WITH_NOTES : 0) |
                        (report->settings->kernel_details ? TL_WITH_KERNEL_DETAILS : 0);
    /* Unlike the rocprof report, this one leaves out sheets that are empty. */
    for (const tl_sheet_def *const *each = sheets; *each; each++) {
        tl_sheet_def def = **each;
        def.even_if_empty = false;
        tl_write_event_sheets(table, (const tl_sheet_def *const[]){&def, NULL}, features);
    }
    tl_rocprof_kernels_free(&run.all);
}

const tl_layout tl_layout_genesis = {
    .name = "genesis",
    .title = "With --layout genesis",
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .prepare = prepare,
    .sheets = sheets,
    .write = write_sheets,
};
