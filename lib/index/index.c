#include "index/index.h"

#include "index/commands.h"
#include "stream/fact.h"

typedef struct {
    const char *name, *sheet;
    tl_index_action *run;
    bool writes;
    size_t least_words, most_words;
    const char *usage;
} command;

static const command commands[] = {
    {"add", "added", tl_index_add, true, 1, SIZE_MAX, "add FOLDER|FILE..."},
    {"prune", "pruned", tl_index_prune, true, 0, 0, "prune"},
    {"list", "traces", tl_index_list, false, 0, 0, "list [--gpu TEXT] [--category TEXT]..."},
    {"search", "matches", tl_index_search, false, 1, SIZE_MAX, "search TERM..."},
    {"best", "best", tl_index_best, false, 0, SIZE_MAX, "best [TERM]..."},
    {"duplicates", "duplicates", tl_index_duplicates, false, 0, 0, "duplicates"},
    {"sql", "result", tl_index_sql, false, 1, 1, "sql 'SELECT ...'"},
};

static const command *command_for(tl_words words, tl_error *error) {
    for (size_t i = 0; i < TL_COUNT_OF(commands) && words.count; i++) {
        const command *known = &commands[i];
        if (strcmp(words.items[0], known->name) != 0)
            continue;
        if (words.count - 1 >= known->least_words && words.count - 1 <= known->most_words)
            return known;
        tl_fail_usage(error, "the command is written: tl-index %s", known->usage);
    }
    tl_fail_usage(error, "begin with a command: add, prune, list, search, best, duplicates or sql; "
                         "see --help");
    return NULL;
}

static bool write_result(const tl_sheet *result, const char *path, tl_error *error) {
    tl_output output;
    if (tl_output_open_sheets(&output, path, error)) {
        tl_put_begin(&output.buffer, 0);
        tl_sheet_write(result, &output, error);
        tl_put_end(&output.buffer);
    }
    return tl_output_close(&output, error);
}

bool tl_index(tl_words words, const tl_index_settings *settings, tl_error *error) {
    const command *chosen = command_for(words, error);
    if (!chosen)
        return false;
    tl_index_file index;
    tl_sheet *result = tl_sheet_new(tl_text_of(chosen->sheet));
    if (tl_index_open(&index, settings->database, chosen->writes, error))
        chosen->run(&index, (tl_words){words.items + 1, words.count - 1}, settings, result, error);
    tl_index_close(&index);
    tl_sheet_keep_first(result, settings->top);
    if (!error->failed)
        write_result(result, settings->output, error);
    tl_sheet_free(result);
    return !error->failed;
}
