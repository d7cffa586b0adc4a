#include "render/html/panels.h"

#include "comm/clock.h"
#include "render/html/sections.h"
#include "render/overview.h"

enum { MOST_SOURCES = 16, DEEPEST = 63 };

_Static_assert((int)TL_FINDINGS_ON_PAGE <= TL_MOST_MARKED_FINDINGS, "a finding needs a bit");

typedef struct {
    tl_panels *all;
    const tl_book *book;
    tl_strings keys;  /* of the findings */
    tl_indices rows;  /* by the id of a key: its row of the findings */
    tl_strings views; /* the origin and number of each panel */
    tl_buffer text;
} reader;

int64_t tl_ns_of(const tl_sheet *sheet, size_t row, tl_role role) {
    tl_cell cell = tl_cell_of(sheet, row, role);
    double time_ns = tl_number_of(sheet, row, role, TL_NS);
    if (!(fabs(time_ns) < (double)TL_TIME_LIMIT_NS))
        return 0;
    return cell.kind == TL_CELL_TIME ? cell.integer : llround(time_ns);
}

static void read_keys(reader *read) {
    const tl_sheet *findings = tl_findings_of(read->book);
    for (uint32_t row = 0; findings && row < TL_MIN(findings->row_count, TL_FINDINGS_ON_PAGE);
         row++) {
        tl_text key = tl_cell_text(tl_cell_of(findings, row, TL_IS_FINDING));
        if (key.size && tl_intern(&read->keys, key) == read->rows.count)
            TL_PUSH(read->rows, row);
    }
}

static uint32_t finding_row(const reader *read, tl_text key) {
    tl_id id = key.size ? tl_strings_find(&read->keys, key) : TL_NONE;
    return id < read->rows.count ? read->rows.items[id] : TL_NONE;
}

/* Both last until the next call of either. */
static tl_text origin_of(reader *read, const tl_sheet *sheet, size_t row) {
    read->text.size = 0;
    tl_put_row_origin(&read->text, sheet, row);
    return tl_text_of(tl_buffer_string(&read->text));
}

static tl_text view_of(reader *read, const tl_sheet *sheet, size_t row) {
    origin_of(read, sheet, row);
    tl_put_char(&read->text, '#');
    tl_put_cell(&read->text, tl_cell_of(sheet, row, TL_IS_VIEW));
    return tl_buffer_text(&read->text);
}

static int64_t corrected_origin_ns(reader *read, size_t row) {
    const tl_sheet *views = read->all->views;
    const tl_sheet *clocks = tl_sheet_with(read->book, "clock_offsets", TL_IS_CLOCK_OFFSET);
    int64_t origin_ns = tl_ns_of(views, row, TL_IS_START);
    double rank = tl_number_of(views, row, TL_IS_RANK, 0);
    for (size_t place = 0; clocks && place < clocks->row_count; place++) {
        if (tl_number_of(clocks, place, TL_IS_RANK, 0) != rank)
            continue;
        double drift = tl_number_of(clocks, place, TL_IS_DRIFT, 0) / 1e6;
        read->all->has_clocks = true;
        tl_clock clock = {tl_ns_of(clocks, place, TL_IS_CLOCK_OFFSET), fabs(drift) < 1 ? drift : 0,
                          tl_ns_of(clocks, place, TL_IS_START),
                          .is_off = tl_cell_of(clocks, place, TL_IS_CORRECTED).integer == 1};
        return tl_corrected_ns(&clock, origin_ns);
    }
    return origin_ns;
}

static void add_panel(reader *read, size_t row, uint32_t fix) {
    tl_panels *all = read->all;
    if (tl_intern(&read->views, view_of(read, all->views, row)) < all->panels.count)
        return;
    tl_cell run = tl_cell_of(all->views, row, TL_IS_FILE);
    tl_put_string(&read->text, origin_of(read, all->views, row).size && run.kind ? ", " : "");
    tl_put_cell(&read->text, run);
    tl_text label = tl_arena_copy(&all->arena, tl_buffer_text(&read->text));
    TL_PUSH(all->panels, (tl_panel){row, label, fix, corrected_origin_ns(read, row)});
}

/* A job's finding names the rank whose figures it gives. */
static bool is_shown_rank(const reader *read, uint32_t finding, double rank) {
    double shown = tl_number_of(tl_findings_of(read->book), finding, TL_IS_ID, 0);
    return isnan(shown) || isnan(rank) || shown == rank;
}

static void read_views(reader *read) {
    tl_panels *all = read->all;
    const tl_sheet *stragglers = tl_sheet_with(read->book, "straggler_summary", TL_IS_RANK);
    double straggler = stragglers ? tl_number_of(stragglers, 0, TL_IS_RANK, 0) : NAN;
    tl_strings sources = {0};
    size_t fixes[TL_FINDINGS_ON_PAGE] = {0}; /* by finding: one more than its row of the views */
    for (size_t row = 0; row < all->views->row_count; row++) {
        tl_id source = tl_intern(&sources, origin_of(read, all->views, row));
        double rank = tl_number_of(all->views, row, TL_IS_RANK, 0);
        bool is_new = source == all->source_count;
        all->source_count += is_new;
        if (source >= MOST_SOURCES && rank != straggler)
            continue;
        all->shown_count += is_new;
        tl_text key = tl_cell_text(tl_cell_of(all->views, row, TL_IS_FINDING));
        uint32_t fix = finding_row(read, key);
        if (!key.size)
            add_panel(read, row, TL_NONE);
        else if (fix != TL_NONE && !fixes[fix] && is_shown_rank(read, fix, rank))
            fixes[fix] = row + 1;
    }
    for (uint32_t fix = 0; fix < TL_FINDINGS_ON_PAGE; fix++)
        if (fixes[fix])
            add_panel(read, fixes[fix] - 1, fix);
    tl_strings_free(&sources);
}

static uint32_t whole_number(const tl_sheet *sheet, size_t row, tl_role role, double least,
                             double most) {
    return (uint32_t)fmin(fmax(tl_number_of(sheet, row, role, 0), least), most);
}

/* The rows of a lane lie together. */
static void read_bars(reader *read) {
    const tl_sheet *sheet = read->all->bars;
    uint64_t lane = 0;
    for (uint32_t row = 0; row < sheet->row_count; row++) {
        tl_id panel = tl_strings_find(&read->views, view_of(read, sheet, row));
        if (panel >= read->all->panels.count)
            continue;
        lane += row && tl_cell_compare(tl_cell_of(sheet, row, TL_IS_LANE),
                                       tl_cell_of(sheet, row - 1, TL_IS_LANE));
        int64_t start_ns = tl_ns_of(sheet, row, TL_IS_START);
        tl_bar bar = {{start_ns, tl_add(start_ns, TL_MAX(tl_ns_of(sheet, row, TL_IS_TIME), 0))},
                      tl_ns_of(sheet, row, TL_IS_GPU_TIME),
                      lane,
                      whole_number(sheet, row, TL_IS_DEPTH, 0, DEEPEST),
                      whole_number(sheet, row, TL_IS_COUNT, 1, INT32_MAX),
                      row};
        bar.is_stream =
            tl_text_is(tl_cell_text(tl_cell_of(sheet, row, TL_IS_LEVEL)), TL_STREAM_LANE);
        tl_text keys = tl_cell_text(tl_cell_of(sheet, row, TL_IS_FINDING));
        for (tl_text key; tl_text_split(&keys, '\n', &key);)
            bar.findings |= finding_row(read, key) == TL_NONE ? 0 : 1U << finding_row(read, key);
        TL_PUSH(read->all->panels.items[panel].bars, bar);
    }
}

tl_panels tl_panels_of(const tl_book *book) {
    tl_panels all = {tl_sheet_with(book, "timeline_views", TL_IS_VIEW),
                     tl_sheet_with(book, "timeline", TL_IS_VIEW)};
    if (!all.views || !all.bars)
        return all;
    reader read = {&all, book};
    read_keys(&read);
    read_views(&read);
    read_bars(&read);
    tl_strings_free(&read.keys);
    TL_RELEASE(read.rows);
    tl_strings_free(&read.views);
    tl_buffer_free(&read.text);
    return all;
}

void tl_panels_free(tl_panels *all) {
    TL_EACH(panel, all->panels)
        TL_RELEASE(panel->bars);
    TL_RELEASE(all->panels);
    tl_arena_free(&all->arena);
}
