#include "replay/bundle.h"

#include "base/folder.h"

/* The files of replay/runner, which rules.mk turns into C. */
extern const char tl_runner_utils[], tl_runner_batched_replay[], tl_runner_batched_replay_readme[];

/* The line of batched_replay.py that a script replaces with utils.py, and the line that it replaces
 * with the entries. */
static const char import_line[] = "from utils import ";
static const char entries_line[] = "EMBEDDED_ENTRIES = ";

/* The JSON goes in a raw string. With its apostrophes escaped, nothing in it can end that. */
static void put_embedded(tl_buffer *script, tl_text entries) {
    tl_put_format(script, "%sr'''\n", entries_line);
    for (tl_text part; tl_text_split(&entries, '\'', &part);) {
        tl_put(script, part);
        tl_put_string(script, entries.data ? "\\u0027" : "'''\n");
    }
}

bool tl_write_replay_script(tl_text entries, const char *path, tl_error *error) {
    tl_output output = {0};
    tl_text rest = tl_text_of(tl_runner_batched_replay);
    tl_output_open(&output, path, error);
    for (tl_text line; tl_text_split(&rest, '\n', &line) && rest.data;) {
        if (tl_text_starts(line, import_line))
            tl_put_string(&output.buffer, tl_runner_utils);
        else if (tl_text_starts(line, entries_line))
            put_embedded(&output.buffer, entries);
        else
            tl_put(&output.buffer, (tl_text){line.data, line.size + 1});
    }
    return tl_output_close(&output, error);
}

bool tl_write_replay_bundle(tl_text entries, const char *path, tl_error *error) {
    const struct {
        const char *stem, *suffix;
        tl_text content;
    } files[] = {
        {"event_replay_ir", ".json", entries},
        {"batched_replay", ".py", tl_text_of(tl_runner_batched_replay)},
        {"utils", ".py", tl_text_of(tl_runner_utils)},
        {"batched_replay_readme", ".md", tl_text_of(tl_runner_batched_replay_readme)},
    };
    tl_folder folder;
    tl_folder_open(&folder, path, TL_FOLDER_BUNDLE, error);
    for (size_t i = 0; i < TL_COUNT_OF(files) && !error->failed; i++) {
        tl_output output = {0};
        tl_folder_begin_file(&folder, tl_text_of(files[i].stem), files[i].suffix, &output, error);
        tl_put(&output.buffer, files[i].content);
        tl_folder_end_file(&folder, &output, error);
    }
    return tl_folder_close(&folder, error);
}
