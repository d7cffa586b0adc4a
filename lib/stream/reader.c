#include "stream/reader.h"

#include "stream/trust.h"

const tl_option tl_filter_options[] = {
    TL_OUTPUT_OPTION(offsetof(tl_filter_settings, output)),
    {"partial", 0, TL_OPTION_FLAG, offsetof(tl_filter_settings, partial), NULL,
     "accept a stream that was cut off"},
    {0},
};

/* What is known of the source being read. It ends at the next #tl or with its file, not at #end,
 * so that lines that were sorted or appended stay with it. */
typedef struct {
    bool open;
    bool shuffled; /* #end came before #tl, so header lines no longer mark where sources lie */
    bool cut;      /* under --partial: a warning is due before its end */
    bool has_events;
    uint32_t event_rank;
    uint64_t begins, ends;
} source;

struct tl_reader {
    tl_words files;
    tl_needs needs;
    size_t next_file;
    tl_upstream *upstream; /* NULL once the file is used up */
    const char *name;
    uint64_t line_number;
    tl_text held; /* a line that was read but must wait for a TL_LINE_BEGIN or TL_LINE_END */
    source source;
    tl_event_scratch scratch;
    tl_buffer warning;
};

tl_reader *tl_reader_open(tl_words files, const tl_needs *needs) {
    tl_reader *reader = TL_NEW(tl_reader, 1);
    reader->files = files;
    reader->needs = *needs;
    return reader;
}

bool tl_reader_close(tl_reader *reader, tl_error *error) {
    if (reader->upstream)
        tl_upstream_close(reader->upstream, false, error);
    tl_event_scratch_free(&reader->scratch);
    tl_buffer_free(&reader->warning);
    free(reader);
    return !error->failed;
}

const char *tl_reader_name(const tl_reader *reader) {
    return reader->name;
}

uint64_t tl_reader_line_number(const tl_reader *reader) {
    return reader->line_number;
}

bool tl_reader_fail(const tl_reader *reader, const char *problem, tl_error *error) {
    return tl_fail(error, "%s:%llu: %s", reader->name, (unsigned long long)reader->line_number,
                   problem);
}

void tl_put_line(tl_buffer *buffer, const tl_line *line) {
    if (line->kind == TL_LINE_BEGIN) {
        tl_put_begin(buffer, line->rank);
    } else if (line->kind == TL_LINE_END) {
        tl_put_end(buffer);
    } else {
        tl_put(buffer, line->text);
        tl_put_char(buffer, '\n');
    }
}

static bool note_cut(tl_reader *reader, const char *sign, tl_error *error) {
    reader->source.cut = true;
    return reader->needs.partial ||
           tl_fail(error,
                   "%s:%llu: %s: an earlier stage failed or the stream is truncated; run it again, "
                   "keep all # lines when filtering, or use what came with --partial",
                   reader->name, (unsigned long long)reader->line_number, sign);
}

static bool open_file(tl_reader *reader, tl_error *error) {
    size_t place = reader->next_file++;
    const char *path = reader->files.count ? reader->files.items[place] : NULL;
    reader->upstream = tl_upstream_open(path, place, &reader->needs, error);
    if (!reader->upstream)
        return false;
    reader->name = tl_upstream_input(reader->upstream)->name;
    reader->line_number = 0;
    return true;
}

bool tl_reader_has_sheets(tl_reader *reader, tl_error *error) {
    if ((!reader->upstream && !open_file(reader, error)) ||
        tl_stage_of(tl_upstream_input(reader->upstream)) != TL_STAGE_SHEETS)
        return false;
    reader->needs.stage = TL_STAGE_SHEETS;
    return true;
}

static bool close_file(tl_reader *reader, tl_error *error) {
    const tl_input *input = tl_upstream_input(reader->upstream);
    bool unterminated = tl_text_trim(tl_input_window(input)).size > 0;
    const char *damage = tl_input_damage(input);
    tl_input_check(input, error);
    tl_upstream_close(reader->upstream, true, error);
    reader->upstream = NULL;
    if (error->failed)
        return false;
    reader->line_number += unterminated;
    if (damage || unterminated)
        return note_cut(reader, damage ? damage : "the last line has no newline", error);
    /* The drivers set this when only tl's own stages come before, which say why they fail. */
    if (!reader->source.open && !reader->files.count && getenv("TL_QUIET_EMPTY"))
        return tl_stop(error, TL_EXIT_FAILURE);
    if (!reader->source.open && !reader->needs.partial)
        return tl_fail(error,
                       "%s: the input is empty: an earlier stage failed, or a filter kept no line",
                       reader->name);
    return reader->source.begins <= reader->source.ends || note_cut(reader, "no #end line", error);
}

/* Puts the next line that is not blank in `held`, or closes the file. */
static bool fetch(tl_reader *reader, tl_error *error) {
    tl_input *input = tl_upstream_input(reader->upstream);
    for (;;) {
        const char *newline = memchr(input->at, '\n', (size_t)(input->end - input->at));
        tl_text line = tl_text_between(input->at, newline ? newline : input->end);
        if (line.size > TL_LONGEST_LINE) {
            reader->line_number++;
            return tl_reader_fail(reader, "the line is longer than the limit of 256 MiB", error);
        }
        if (!newline) {
            if (!tl_input_more(input))
                return close_file(reader, error);
            continue;
        }
        input->at = newline + 1;
        reader->line_number++;
        while (line.size && line.data[line.size - 1] == '\r')
            line.size--;
        if (line.size && (!tl_is_blank(line.data[0]) || tl_text_trim(line).size)) {
            reader->held = line;
            return true;
        }
    }
}

static bool is_mark(tl_text line, const char *mark) {
    size_t size = strlen(mark);
    return tl_text_starts(line, mark) && (line.size == size || tl_is_blank(line.data[size]));
}

static bool parse_begin(const tl_reader *reader, tl_text text, uint32_t *rank, tl_error *error) {
    tl_text fields[3] = {0};
    for (size_t i = 0; i < TL_COUNT_OF(fields); i++)
        tl_text_split(&text, '\t', &fields[i]);
    int64_t version = tl_value_integer(tl_text_after(fields[1], tl_text_starts(fields[1], "v")), 0);
    int64_t number = tl_value_integer(fields[2], 0);
    *rank = number > 0 && number < TL_ROOT ? (uint32_t)number : 0;
    if (fields[0].size > strlen("#tl"))
        return tl_reader_fail(reader, TL_TABS_LOST, error);
    return version <= TL_STREAM_VERSION ||
           tl_fail(error,
                   "%s:%llu: the stream has format version %lld, which is newer than this "
                   "program's (%d); upgrade tl",
                   reader->name, (unsigned long long)reader->line_number, (long long)version,
                   TL_STREAM_VERSION);
}

/* Gives the warning that is due, or else the end. */
static void end_source(tl_reader *reader, tl_line *line) {
    *line = (tl_line){.kind = TL_LINE_END};
    if (!reader->source.cut) {
        reader->source = (source){0};
        return;
    }
    reader->source.cut = false;
    reader->source.ends = reader->source.begins;
    reader->warning.size = 0;
    tl_warn(&reader->warning, reader->source.event_rank, tl_text_of(reader->name),
            &(tl_warning){.type = &tl_trust_warnings[TL_TRUST_PARTIAL]});
    line->kind = TL_LINE_FACT;
    line->text = (tl_text){reader->warning.data, reader->warning.size - 1};
    line->fact = tl_fact_parse(line->text);
}

static bool classify(tl_reader *reader, tl_line *line, tl_error *error) {
    tl_text text = line->text = reader->held;
    bool wants_sheets = reader->needs.stage == TL_STAGE_SHEETS;
    if (tl_text_starts(text, "row\t") || tl_text_starts(text, "#sheet\t") ||
        tl_text_starts(text, "#types\t")) {
        line->kind = TL_LINE_SHEET;
        line->rank = 0;
        return wants_sheets || tl_reader_fail(reader,
                                              "this is a sheet, but events are needed; give "
                                              "the trace, or the output of tl-parse or tl-tree",
                                              error);
    }
    if (text.data[0] == '#') {
        line->kind = TL_LINE_FACT;
        line->fact = tl_fact_parse(text);
        line->rank = line->fact.rank;
        return true;
    }
    if (wants_sheets)
        return tl_reader_fail(reader,
                              "this is no row of a sheet; keep the first two fields and the "
                              "tabs (in awk, BEGIN {FS=OFS=\"\\t\"})",
                              error);
    line->kind = TL_LINE_EVENT;
    const char *problem = tl_event_parse(text, &line->event, &reader->scratch);
    line->rank = line->event.rank;
    return !problem || tl_reader_fail(reader, problem, error);
}

/* Takes a held #tl or #end line. True if that gives the caller a line. */
static bool take_mark(tl_reader *reader, tl_line *line, tl_error *error) {
    source *current = &reader->source;
    bool is_begin = is_mark(reader->held, "#tl");
    *line = (tl_line){.kind = TL_LINE_BEGIN};
    if (is_begin && !parse_begin(reader, reader->held, &line->rank, error))
        return false;
    if (is_begin && current->begins && !current->shuffled) {
        if (!current->ends &&
            !note_cut(reader, "a source begins before the last one's #end", error))
            return false;
        end_source(reader, line);
        return true;
    }
    current->shuffled |= !is_begin && !current->begins;
    ++*(is_begin ? &current->begins : &current->ends);
    reader->held = TL_ABSENT;
    bool opens = !current->open;
    current->open = true;
    return opens;
}

static bool take_content(tl_reader *reader, tl_line *line, tl_error *error) {
    source *current = &reader->source;
    if (!classify(reader, line, error))
        return false;
    if (!current->open) {
        current->open = true;
        *line = (tl_line){.kind = TL_LINE_BEGIN, .rank = line->rank};
        return true;
    }
    if (line->kind == TL_LINE_EVENT) {
        /* tl-tree gives each rank a source, so another rank means that headers were removed. */
        if (reader->needs.stage == TL_STAGE_TREE && current->has_events && !current->begins &&
            current->event_rank != line->rank) {
            end_source(reader, line);
            return true;
        }
        current->has_events = true;
        current->event_rank = line->rank;
    }
    reader->held = TL_ABSENT;
    return true;
}

bool tl_reader_next(tl_reader *reader, tl_line *line, tl_error *error) {
    while (!error->failed) {
        if (reader->held.data) {
            bool marks = is_mark(reader->held, "#tl") || is_mark(reader->held, "#end");
            if (marks ? take_mark(reader, line, error) : take_content(reader, line, error))
                return true;
        } else if (reader->upstream) {
            fetch(reader, error);
        } else if (reader->source.open) {
            end_source(reader, line);
            return true;
        } else if (reader->next_file == TL_MAX(reader->files.count, 1) ||
                   !open_file(reader, error)) {
            return false;
        }
    }
    return false;
}
