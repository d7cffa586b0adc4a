#include "replay/replay.h"

#include "account/load.h"
#include "replay/bundle.h"
#include "replay/entries.h"
#include "replay/pick.h"

static bool pick_from_trace(void *picker, tl_accounted **source, tl_error *error) {
    (void)error;
    tl_pick_from_trace(picker, &(*source)->account);
    return true;
}

static bool pick(tl_picker *picker, tl_words files, bool partial, const char *file,
                 tl_error *error) {
    tl_book book = {0};
    tl_book_builder *reports = tl_book_builder_open(&book);
    tl_load_settings load = tl_load_defaults(partial);
    load.sheets = tl_book_sink(reports);
    tl_load_accounts(files, &load, &(tl_account_settings){0}, (tl_trace_content){.idle = true},
                     pick_from_trace, picker, error);
    tl_book_builder_close(reports);
    if (book.sheets.count && !error->failed)
        tl_pick_from_report(picker, &book, file, error);
    tl_book_free(&book);
    return !error->failed && tl_picker_check(picker, file, error);
}

bool tl_write_replay(tl_words files, const tl_replay_settings *settings, tl_error *error) {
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
