#include "report/job/reader.h"

#include "base/ranges.h"
#include "comm/digest.h"
#include "comm/load.h"
#include "comm/nccl.h"
#include "report/job/findings.h"
#include "report/job/spread.h"
#include "table/lookup.h"
#include "table/sources.h"

/* The sheets of ops and kernels grow with the trace, so a large job keeps them for so many. */
enum { DETAILED_SOURCES = 32 };

static const char *const brief_sheets[] = {
    "summary", "summary_by_*", "serving_steps", "speed_of_light", "gpu_timeline", "findings", NULL};

/* The rest keep their order, with the collectives before those of single ranks. */
const char *const tl_leading_sheets[] = {"answer", "summary", "spread", "findings", NULL};

static const tl_warning_type few_details = {
    "job-details", "the sheets of ops, kernels and steps cover only the first traces", "trace",
    "run tl-report on another rank's trace for its own, or with --layout standard for all"};

static const tl_warning_type same_rank = {
    "same-rank", "two traces are of one rank at one time, so the collectives are left out", NULL,
    "give the folder of one job; tl-nccl names the two"};

static const tl_warning_type mismatch = {
    "collective-mismatch", "the ranks disagree on a collective, so the collectives are left out",
    NULL, "give the traces of one run, over the same steps; tl-nccl names the collective"};

const tl_sheet_def *const tl_job_sheets[] = {&tl_spread_def, &tl_job_findings_def, NULL};

struct tl_job_reader {
    tl_book *book;
    tl_book_builder *builder;
    tl_source_books sources; /* of the sheets that are read here */
    tl_job job;
    const tl_warning_type *flaw; /* why the sources are no job; or NULL */
    tl_job_findings findings;
    tl_spread spread;
    tl_indices ranks;
    tl_strings gpus; /* those that are ranks of their own */
    tl_indices rank_of_gpu;
    tl_buffer key;
    size_t source_count, digest_count;
    bool lacks_details;
};

bool tl_is_brief_sheet(tl_text name) {
    return tl_matches_any(name, brief_sheets);
}

static tl_text gpu_key(tl_job_reader *self, uint32_t source_rank, tl_cell gpu) {
    self->key.size = 0;
    tl_put_format(&self->key, "%u ", source_rank);
    tl_put_cell(&self->key, gpu);
    return tl_buffer_text(&self->key);
}

/* Adds the ranks of a source whose GPUs are ranks. */
static void add_gpu_ranks(tl_job_reader *self, const tl_sheet *ranks, uint32_t source_rank) {
    for (size_t row = 0; row < ranks->row_count; row++) {
        uint32_t rank = tl_rank_of_row(ranks, row);
        TL_PUSH(self->ranks, rank);
        if (tl_intern(&self->gpus,
                      gpu_key(self, source_rank, tl_cell_of(ranks, row, TL_IS_DEVICE))) ==
            self->rank_of_gpu.count)
            TL_PUSH(self->rank_of_gpu, rank);
    }
}

static void rank_gpus(tl_job_reader *self, tl_sheet *summary) {
    for (size_t row = 0; row < summary->row_count; row++) {
        tl_id id = tl_strings_find(&self->gpus, gpu_key(self, tl_rank_of_row(summary, row),
                                                        tl_cell_of(summary, row, TL_IS_DEVICE)));
        if (id < self->rank_of_gpu.count)
            tl_sheet_set(summary, row, TL_COLUMN(summary, TL_IS_RANK),
                         tl_integer_cell(self->rank_of_gpu.items[id]));
    }
}

static bool take_source(void *context, tl_book *source, uint32_t rank, tl_error *error) {
    (void)error;
    tl_job_reader *self = context;
    const tl_sheet *ranks = tl_digest_ranks(source);
    size_t first = self->ranks.count;
    if (ranks && ranks->row_count > 1) {
        add_gpu_ranks(self, ranks, rank);
    } else {
        TL_PUSH(self->ranks, rank);
        tl_spread_add_work(&self->spread, tl_book_find(source, "summary_by_work"), rank);
    }
    tl_job_findings_add(&self->findings, tl_book_find(source, "findings"),
                        (tl_span){self->ranks.items + first, self->ranks.count - first});
    self->source_count++;
    self->digest_count += ranks != NULL;
    if (ranks && !self->flaw && !tl_job_add_sheets(&self->job, source, &(tl_error){0}))
        self->flaw = &same_rank;
    return true;
}

static bool take_line(void *context, const tl_line *line, tl_error *error) {
    tl_job_reader *self = context;
    bool for_book = true;
    bool for_job = true;
    if (line->kind == TL_LINE_SHEET) {
        tl_text name = tl_sheet_name_in(line->text);
        bool is_digest = tl_is_digest_sheet(name);
        for_job = is_digest || tl_text_is(name, "findings") || tl_text_is(name, "summary_by_work");
        for_book = !is_digest &&
                   (self->digest_count < DETAILED_SOURCES || !name.size || tl_is_brief_sheet(name));
        self->lacks_details |= !is_digest && !for_book;
    }
    return (!for_book || tl_sink_put(tl_book_sink(self->builder), line, error)) &&
           (!for_job || tl_sink_put(tl_source_books_sink(&self->sources), line, error));
}

tl_job_reader *tl_job_reader_open(tl_book *book) {
    tl_job_reader *self = TL_NEW(tl_job_reader, 1);
    *self = (tl_job_reader){book, tl_book_builder_open(book), {take_source, self}};
    return self;
}

tl_sink tl_job_reader_sink(tl_job_reader *reader) {
    return (tl_sink){take_line, reader};
}

/* Returns the straggler's number, or TL_NONE. */
static uint32_t add_collectives(tl_job_reader *self, tl_book *front) {
    uint32_t straggler = TL_NONE;
    tl_book_builder *builder = tl_book_builder_open(front);
    tl_feed feed;
    tl_feed_open(&feed, tl_book_sink(builder), "the job");
    tl_error error = {0};
    if (!self->flaw && self->job.kernels.count && self->job.ranks.count > 1)
        tl_write_job_summaries(&self->job, &feed.text, &straggler, &error);
    if (!tl_feed_close(&feed, &error))
        self->flaw = &mismatch;
    tl_book_builder_close(builder);
    return straggler;
}

static void add_warnings(tl_job_reader *self, tl_book *front) {
    tl_buffer lines = {0};
    if (self->flaw == &mismatch || (self->flaw && self->job.kernels.count))
        tl_warn_of_job(&lines, &(tl_warning){self->flaw});
    if (self->lacks_details)
        tl_warn_of_job(&lines, &(tl_warning){&few_details, DETAILED_SOURCES});
    tl_facts_add_lines(&front->facts, tl_buffer_text(&lines));
    tl_buffer_free(&lines);
    TL_EACH(fact, front->facts)
        tl_facts_add(&self->book->facts, fact->line);
}

static void lead_with(tl_book *book, tl_book *front) {
    size_t own_count = book->sheets.count;
    TL_EACH(sheet, front->sheets)
        if (tl_book_find(book, (*sheet)->name.data))
            tl_sheet_free(*sheet);
        else
            tl_book_add(book, *sheet);
    front->sheets.count = 0;
    tl_indices order = {0};
    for (const char *const *name = tl_leading_sheets; *name; name++)
        for (uint32_t place = 0; place < book->sheets.count; place++)
            if (tl_text_is(book->sheets.items[place]->name, *name))
                TL_PUSH(order, place);
    for (size_t i = 0; i < book->sheets.count; i++) {
        uint32_t place = (uint32_t)((own_count + i) % book->sheets.count);
        if (!tl_fits_any(book->sheets.items[place]->name, tl_leading_sheets, tl_text_is))
            TL_PUSH(order, place);
    }
    tl_book_select(book, order.items, order.count);
    TL_RELEASE(order);
}

static void finish(tl_job_reader *self) {
    tl_book front = {0};
    tl_sort_distinct(&self->ranks);
    uint32_t straggler = add_collectives(self, &front);
    tl_sheet *summary = tl_book_find(self->book, "summary");
    bool is_job = self->digest_count && self->flaw != &same_rank;
    if (is_job && self->ranks.count > 1 && TL_COLUMN(summary, TL_IS_RANK) != TL_NONE) {
        rank_gpus(self, summary);
        tl_join_cycles(summary);
        tl_book_add(&front, tl_spread_sheet(&self->spread, summary));
    }
    tl_sheet *findings = self->source_count > 1 && (self->ranks.count > 1 || is_job)
                             ? tl_job_findings_sheet(&self->findings, self->ranks.count, straggler)
                             : NULL;
    TL_EACH(sheet, self->book->sheets) {
        if (findings && tl_text_equal((*sheet)->name, findings->name)) {
            tl_sheet_free(*sheet);
            *sheet = findings;
        }
    }
    add_warnings(self, &front);
    if (front.sheets.count)
        lead_with(self->book, &front);
    tl_book_free(&front);
}

void tl_job_reader_close(tl_job_reader *reader, tl_error *error) {
    tl_book_builder_close(reader->builder);
    if (!error->failed)
        finish(reader);
    tl_source_books_free(&reader->sources);
    tl_job_free(&reader->job);
    tl_job_findings_free(&reader->findings);
    tl_spread_free(&reader->spread);
    TL_RELEASE(reader->ranks);
    tl_strings_free(&reader->gpus);
    TL_RELEASE(reader->rank_of_gpu);
    tl_buffer_free(&reader->key);
    tl_free(reader);
}
