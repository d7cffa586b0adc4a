#include "replay/replay.h"

#include "replay/bundle.h"
#include "replay/entries.h"
#include "replay/pick.h"

static void pick_from_traces(tl_picker *picker, tl_reader *reader, tl_error *error) {
    for (bool more = true; more;) {
        tl_trace trace = {0};
        more = tl_trace_read(&trace, reader, &(tl_trace_content){.idle = true}, error);
        if (more)
            tl_pick_from_trace(picker, &trace);
        tl_trace_free(&trace);
    }
}

static bool pick(tl_picker *picker, tl_words files, bool partial, const char *file,
                 tl_error *error) {
    tl_reader *reader =
        tl_reader_open(files, &(tl_needs){TL_STAGE_TREE, partial, .or_sheets = true});
    if (tl_reader_has_sheets(reader, error)) {
        tl_book book = {0};
        tl_book_load(&book, reader, error);
        tl_pick_from_report(picker, &book, file, error);
        tl_book_free(&book);
    } else {
        pick_from_traces(picker, reader, error);
    }
    return tl_reader_close(reader, error) && tl_picker_check(picker, file, error);
}

bool tl_replay(tl_words files, const tl_replay_settings *settings, tl_error *error) {
    if (settings->folder && settings->filter.output)
        return tl_fail_usage(error, "-d and -o exclude each other; give one of them");
    if (!settings->top)
        return tl_fail_usage(error, "--top 0 leaves nothing to replay");
    const char *file = files.count ? files.items[0] : "standard input";
    tl_picker picker;
    tl_buffer entries = {0};
    if (tl_picker_open(&picker, settings->uids, settings->names, settings->all, error) &&
        pick(&picker, files, settings->filter.partial, file, error)) {
        tl_replay_calls_rank(&picker.calls, settings->top);
        tl_put_replay_entries(&entries, &picker.calls, file, error);
    }
    if (!error->failed && settings->folder)
        tl_write_replay_bundle(tl_buffer_text(&entries), settings->folder, error);
    else if (!error->failed)
        tl_write_replay_script(tl_buffer_text(&entries), settings->filter.output, error);
    tl_buffer_free(&entries);
    tl_picker_free(&picker);
    return !error->failed;
}
