#include "stream/reader.h"

#include "stream/fault.h"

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
    tl_input *input;
    tl_stage stage;
    bool partial;
    bool used_up;
    uint64_t line_number;
    tl_text held; /* a line that was read but must wait for a TL_LINE_BEGIN or TL_LINE_END */
    source source;
    tl_event_scratch scratch;
    tl_buffer warning;
};

tl_reader *tl_reader_open(tl_input *input, tl_stage stage, bool partial) {
    tl_reader *reader = TL_NEW(tl_reader, 1);
    *reader = (tl_reader){input, stage, partial};
    return reader;
}

void tl_reader_close(tl_reader *reader) {
    tl_event_scratch_free(&reader->scratch);
    tl_buffer_free(&reader->warning);
    tl_free(reader);
}

static bool fail_here(const tl_reader *reader, const char *problem, tl_error *error) {
    tl_line here = {.file = reader->input->name, .number = reader->line_number};
    return tl_line_fail(&here, problem, error);
}

static bool note_cut(tl_reader *reader, const char *sign, tl_error *error) {
    reader->source.cut = true;
    return reader->partial ||
           tl_fail(error,
                   "%s:%llu: %s: an earlier stage failed or the stream is truncated; run it again, "
                   "keep all # lines when filtering, or use what came with --partial",
                   reader->input->name, (unsigned long long)reader->line_number, sign);
}

static bool end_input(tl_reader *reader, tl_error *error) {
    const tl_input *input = reader->input;
    bool unterminated = tl_text_trim(tl_input_window(input)).size > 0;
    const char *damage = tl_input_damage(input);
    reader->used_up = true;
    if (!tl_input_check(input, error))
        return false;
    reader->line_number += unterminated;
    if (damage || unterminated)
        return note_cut(reader, damage ? damage : "the last line has no newline", error);
    /* The drivers set this when only tl's own stages come before, which say why they fail. */
    if (!reader->source.open && tl_text_of(getenv("TL_QUIET_EMPTY")).size)
        return tl_stop(error, TL_EXIT_FAILURE);
    if (!reader->source.open && !reader->partial)
        return tl_fail(error,
                       "%s: the input is empty: an earlier stage failed, or a filter kept no line",
                       reader->input->name);
    return reader->source.begins <= reader->source.ends || note_cut(reader, "no #end line", error);
}

/* Puts the next line that is not blank in `held`, or comes to the end. */
static bool fetch(tl_reader *reader, tl_error *error) {
    tl_input *input = reader->input;
    for (;;) {
        const char *newline = memchr(input->at, '\n', (size_t)(input->end - input->at));
        tl_text line = tl_text_between(input->at, newline ? newline : input->end);
        if (line.size > TL_LONGEST_LINE) {
            reader->line_number++;
            return fail_here(reader, "the line is longer than the limit of 256 MiB", error);
        }
        if (!newline) {
            if (!tl_input_more(input))
                return end_input(reader, error);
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

static bool parse_begin(const tl_reader *reader, tl_text text, uint32_t *rank, tl_error *error) {
    if (text.size > strlen("#tl") && text.data[strlen("#tl")] != '\t')
        return fail_here(reader, TL_TABS_LOST, error);
    tl_begin begin = tl_begin_parse(text);
    *rank = begin.rank;
    return begin.version <= TL_STREAM_VERSION ||
           tl_fail(error,
                   "%s:%llu: the stream has format version %lld, which is newer than this "
                   "program's (%d); upgrade tl",
                   reader->input->name, (unsigned long long)reader->line_number,
                   (long long)begin.version, TL_STREAM_VERSION);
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
    tl_warn(&reader->warning, reader->source.event_rank, tl_text_of(reader->input->name),
            &(tl_warning){.type = &tl_fault_warnings[TL_FAULT_PARTIAL]});
    line->kind = TL_LINE_FACT;
    line->text = (tl_text){reader->warning.data, reader->warning.size - 1};
    line->fact = tl_fact_parse(line->text);
}

static bool classify(tl_reader *reader, tl_line *line, tl_error *error) {
    tl_text text = reader->held;
    bool wants_sheets = reader->stage == TL_STAGE_SHEETS;
    if (tl_line_parse_other(text, line))
        return line->kind != TL_LINE_SHEET || wants_sheets ||
               fail_here(reader, TL_SHEET_AMONG_EVENTS, error);
    if (wants_sheets)
        return fail_here(reader,
                         "this is no row of a sheet; keep the first two fields and the "
                         "tabs (in awk, BEGIN {FS=OFS=\"\\t\"})",
                         error);
    line->kind = TL_LINE_EVENT;
    const char *problem = tl_event_parse(text, &line->event, &reader->scratch);
    line->rank = line->event.rank;
    return !problem || fail_here(reader, problem, error);
}

/* Takes a held #tl or #end line. True if that gives the caller a line. */
static bool take_mark(tl_reader *reader, tl_line *line, tl_error *error) {
    source *current = &reader->source;
    bool is_begin = tl_is_mark(reader->held, "#tl");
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
        if (reader->stage == TL_STAGE_TREE && current->has_events && !current->begins &&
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

static bool take_held(tl_reader *reader, tl_line *line, tl_error *error) {
    tl_text text = reader->held;
    bool marks = text.data[0] == '#' && (tl_is_mark(text, "#tl") || tl_is_mark(text, "#end"));
    return marks ? take_mark(reader, line, error) : take_content(reader, line, error);
}

bool tl_reader_next(tl_reader *reader, tl_line *line, tl_error *error) {
    for (bool found = false; !found;) {
        if (error->failed || (reader->used_up && !reader->source.open))
            return false;
        if (reader->held.data) {
            found = take_held(reader, line, error);
        } else if (reader->used_up) {
            end_source(reader, line);
            found = true;
        } else {
            fetch(reader, error);
        }
    }
    line->file = reader->input->name;
    line->number = reader->line_number;
    return true;
}

bool tl_read_lines(tl_input *input, tl_stage stage, bool partial, tl_sink sink, tl_error *error) {
    tl_reader *reader = tl_reader_open(input, stage, partial);
    for (tl_line line; tl_reader_next(reader, &line, error);)
        tl_sink_put(sink, &line, error);
    tl_reader_close(reader);
    return !error->failed;
}
