#include "formats/rocprof_csv/file.h"

/* The text of a marker may hold newlines. */
enum { MOST_LINES_IN_ROW = 32, LONGEST_LINE = 16 << 20 };

typedef struct {
    tl_csv_run *run;
    tl_input *input;
    tl_csv_header header;
    tl_csv_row row;
    tl_id origin;
    int64_t start_ns, end_ns; /* of the row, once is_row() has passed it */
    uint64_t line_number, sound_rows, first_bad_line;
    tl_error *error;
} csv_reader;

void tl_csv_run_close(tl_csv_run *run) {
    tl_recorder_close(&run->recorder);
    tl_strings_free(&run->origins);
    TL_RELEASE(run->processes);
    TL_RELEASE(run->gpus);
    TL_RELEASE(run->cpus);
}

tl_csv_kind tl_csv_kind_of(tl_text head) {
    tl_csv_row row;
    tl_csv_row_open(&row);
    tl_csv_kind kind = tl_csv_find_header(head, &row).kind;
    tl_csv_row_close(&row);
    return kind;
}

static tl_id origin_named(tl_csv_run *run, tl_text name) {
    const tl_interval never = {INT64_MAX, 0};
    tl_id origin = tl_intern(&run->origins, name);
    if (origin == run->processes.count)
        TL_PUSH(run->processes, (tl_csv_process){TL_MISSING, never, never, never});
    return origin;
}

static tl_text cell(const csv_reader *reader, size_t column) {
    uint32_t place = reader->header.places[column];
    return place == TL_NONE ? TL_ABSENT : reader->row.cells.items[place].text;
}

static inline int64_t integer_in(const tl_csv_cell *cell) {
    int64_t value = cell->number;
    return value != TL_MISSING || tl_parse_whole(tl_text_trim(cell->text), &value) ? value
                                                                                   : TL_MISSING;
}

static inline int64_t integer_cell(const csv_reader *reader, size_t column) {
    uint32_t place = reader->header.places[column];
    return place == TL_NONE ? TL_MISSING : integer_in(&reader->row.cells.items[place]);
}

/* "GPU 0" is the first GPU of the file of agents, if there is one. */
static int64_t agent_cell(const csv_reader *reader, size_t column) {
    tl_text text = tl_text_trim(cell(reader, column));
    int64_t number = integer_cell(reader, column);
    if (number == TL_MISSING)
        number = tl_agent_number(text);
    if (tl_text_starts(text, "GPU") && (uint64_t)number < reader->run->gpus.count)
        return reader->run->gpus.items[number];
    if (tl_text_starts(text, "CPU") && (uint64_t)number < reader->run->cpus.count)
        return reader->run->cpus.items[number];
    return number;
}

static void put_agent(csv_reader *reader) {
    int64_t id = integer_cell(reader, TL_CSV_LOGICAL_NODE);
    if (id == TL_MISSING)
        id = integer_cell(reader, TL_CSV_NODE);
    if (!tl_text_is(cell(reader, TL_CSV_AGENT_TYPE), "GPU")) {
        TL_PUSH(reader->run->cpus, id);
        return;
    }
    TL_PUSH(reader->run->gpus, id);
    tl_recorder_put_device(&reader->run->recorder,
                           &(tl_device){.id = id,
                                        .compute_units = integer_cell(reader, TL_CSV_COMPUTE_UNITS),
                                        .memory_bytes = TL_MISSING,
                                        .handle = TL_MISSING,
                                        .name = cell(reader, TL_CSV_PRODUCT),
                                        .architecture = cell(reader, TL_CSV_ARCHITECTURE)});
}

static void widen(tl_interval *span, const int64_t *values) {
    if (values[TL_RECORD_START_NS] <= 0 || values[TL_RECORD_END_NS] < values[TL_RECORD_START_NS])
        return;
    span->start_ns = TL_MIN(span->start_ns, values[TL_RECORD_START_NS]);
    span->end_ns = TL_MAX(span->end_ns, values[TL_RECORD_END_NS]);
}

static void put_event(csv_reader *reader) {
    tl_record record;
    tl_record_clear(&record,
                    reader->header.kind == TL_CSV_KERNELS ? TL_KIND_KERNEL : TL_KIND_MEMCPY);
    int64_t *values = record.values;
    values[TL_RECORD_START_NS] = reader->start_ns;
    values[TL_RECORD_END_NS] = reader->end_ns;
#pragma GCC unroll 32
    for (size_t field = TL_RECORD_END_NS + 1; field < TL_RECORD_FIELD_COUNT; field++) {
        bool agent = field == TL_RECORD_AGENT || field == TL_RECORD_SOURCE_AGENT ||
                     field == TL_RECORD_TARGET_AGENT;
        if (reader->header.places[field] != TL_NONE)
            values[field] = agent ? agent_cell(reader, field) : integer_cell(reader, field);
    }
    record.name = reader->row.cells.items[reader->header.name_place].text;
    if (reader->header.kind == TL_CSV_CALLS) {
        tl_text domain = cell(reader, TL_CSV_DOMAIN);
        tl_record_set_domain(&record, domain.data ? domain : TL_TEXT("hip_api"));
    }
    tl_text guid = cell(reader, TL_CSV_GUID);
    tl_id origin = guid.data ? origin_named(reader->run, guid) : reader->origin;
    values[TL_RECORD_ORIGIN] = origin;
    tl_csv_process *process = &reader->run->processes.items[origin];
    if (values[TL_RECORD_PROCESS] == TL_MISSING)
        values[TL_RECORD_PROCESS] = process->id;
    process->id = values[TL_RECORD_PROCESS];
    widen(&process->span, values);
    if (tl_kind_is_gpu(record.kind))
        widen(&process->work, values);
    else if (record.kind == TL_KIND_API && !record.domain)
        widen(&process->calls, values);
    tl_recorder_put(&reader->run->recorder, &record, reader->error);
}

/* Only a marker, which has a domain, may have no name: other such rows are a spreadsheet's totals.
 */
static bool is_row(csv_reader *reader, tl_text text) {
    if (!tl_csv_split(&reader->row, tl_csv_without_return(text), reader->header.cell_count,
                      reader->header.name_place))
        return false;
    reader->start_ns = integer_cell(reader, TL_RECORD_START_NS);
    reader->end_ns = integer_cell(reader, TL_RECORD_END_NS);
    return reader->header.kind == TL_CSV_AGENTS ||
           ((reader->row.cells.items[reader->header.name_place].text.size ||
             cell(reader, TL_CSV_DOMAIN).size) &&
            reader->start_ns != TL_MISSING && reader->end_ns != TL_MISSING);
}

/* The distance from the input's place to the end of the line that holds byte `from`. That is the
 * size of the window if the last line has no newline. */
static size_t line_end(csv_reader *reader, size_t from) {
    for (size_t searched = from;;) {
        tl_text window = tl_input_window(reader->input);
        const char *newline =
            memchr(window.data + searched, reader->header.line_end, window.size - searched);
        if (newline)
            return (size_t)(newline - window.data);
        searched = window.size;
        if (searched - from > LONGEST_LINE)
            tl_fail(reader->error,
                    "%s:%llu: the line is longer than %d MB; give the file that rocprofv3 wrote",
                    reader->input->name, (unsigned long long)reader->line_number,
                    LONGEST_LINE >> 20);
        if (reader->error->failed || !tl_input_more(reader->input))
            return searched;
    }
}

static bool is_last_line(const csv_reader *reader, size_t end) {
    return end == tl_input_window(reader->input).size;
}

/* Tries the lines after the one that ends at `end` as the rest of its row. Stops at one that is a
 * row itself, so that a damaged line does not swallow a sound one. */
static bool join_lines(csv_reader *reader, size_t *end) {
    size_t last = *end;
    for (size_t added = 1; added < MOST_LINES_IN_ROW && !is_last_line(reader, last); added++) {
        size_t start = last + 1;
        last = line_end(reader, start);
        const char *at = reader->input->at;
        if (is_row(reader, tl_text_between(at + start, at + last)))
            return false;
        if (is_row(reader, (tl_text){at, last})) {
            reader->line_number += added;
            *end = last;
            return true;
        }
    }
    return false;
}

static bool is_empty_row(const csv_reader *reader, tl_text line) {
    for (size_t at = 0; at < line.size; at++)
        if (!tl_is_blank(line.data[at]) && line.data[at] != reader->row.separator)
            return false;
    return true;
}

static void note_damage(csv_reader *reader, tl_fault what) {
    if (!reader->first_bad_line)
        reader->first_bad_line = reader->line_number;
    tl_note_fault(&reader->run->recorder.source->faults, what, 1, 0, "%.*s, line %llu",
                  TL_BRIEF(tl_base_name(tl_text_of(reader->input->name))),
                  (unsigned long long)reader->line_number);
}

/* Returns where the row ends. */
static size_t read_row(csv_reader *reader) {
    size_t end = line_end(reader, 0);
    tl_text line = {reader->input->at, end};
    if (reader->error->failed || is_empty_row(reader, line))
        return end;
    bool unterminated = is_last_line(reader, end);
    bool sound =
        is_row(reader, line) || (memchr(line.data, '"', line.size) && join_lines(reader, &end));
    /* A cut through the last cell leaves a whole row, with too few digits in its end. */
    if (sound && unterminated)
        sound = reader->end_ns >= reader->start_ns;
    if (!sound)
        note_damage(reader, unterminated ? TL_FAULT_TRUNCATED : TL_FAULT_GARBLED);
    else if (reader->header.kind == TL_CSV_AGENTS)
        put_agent(reader);
    else
        put_event(reader);
    reader->sound_rows += sound;
    return end;
}

static void read_rows(csv_reader *reader) {
    tl_input *input = reader->input;
    const char *missing = tl_csv_missing_column(&reader->header);
    if (missing)
        tl_fail(reader->error,
                "%s:%llu: the header has no column %s; give the file as rocprofv3 wrote it",
                input->name, (unsigned long long)reader->line_number, missing);
    while (!reader->error->failed && tl_input_peek(input, 1).size) {
        reader->line_number++;
        size_t end = read_row(reader);
        input->at += end + !is_last_line(reader, end);
    }
    if (!tl_input_check(input, reader->error))
        return;
    if (tl_input_damage(input))
        note_damage(reader, TL_FAULT_TRUNCATED);
    if (reader->first_bad_line && !reader->sound_rows && !reader->run->recorder.source->next_uid)
        tl_fail(reader->error,
                "%s:%llu: no row has the header's %zu cells with whole nanoseconds for "
                "timestamps; give the file as rocprofv3 wrote it, not as a spreadsheet saved it",
                input->name, (unsigned long long)reader->first_bad_line, reader->header.cell_count);
}

bool tl_csv_read_file(tl_csv_run *run, tl_input *input, tl_text prefix, tl_error *error) {
    csv_reader reader = {
        .run = run, .input = input, .origin = origin_named(run, prefix), .error = error};
    tl_csv_row_open(&reader.row);
    reader.header = tl_csv_find_header(tl_input_peek(input, TL_HEAD_BYTES), &reader.row);
    if (reader.header.kind == TL_CSV_AGENTS)
        run->gpus.count = run->cpus.count = 0;
    input->at += reader.header.size;
    reader.line_number = reader.header.line_count;
    if (reader.header.kind != TL_CSV_OTHER)
        read_rows(&reader);
    tl_csv_row_close(&reader.row);
    return !error->failed;
}
