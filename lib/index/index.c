#include "index/index.h"

#include "index/commands.h"
#include "index/sheets.h"
#include "table/writer.h"

typedef struct {
    const char *name;
    tl_index_action *run;
    bool writes;
    size_t least_words, most_words;
    const char *usage;
} command;

/* In the order of tl_index_sheets. */
static const command commands[] = {
    {"add", tl_index_add, true, 1, SIZE_MAX, "add FOLDER|FILE..."},
    {"prune", tl_index_prune, true, 0, 0, "prune"},
    {"list", tl_index_list, false, 0, 0, "list [--gpu TEXT] [--category TEXT]..."},
    {"search", tl_index_search, false, 1, SIZE_MAX, "search TERM..."},
    {"best", tl_index_best, false, 0, SIZE_MAX, "best [TERM]..."},
    {"duplicates", tl_index_duplicates, false, 0, 0, "duplicates"},
    {"sql", tl_index_sql, false, 1, 1, "sql 'SELECT ...'"},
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

bool tl_index(tl_words words, const tl_index_settings *settings, tl_error *error) {
    const command *chosen = command_for(words, error);
    if (!chosen)
        return false;
    tl_index_file index;
    const tl_sheet_def *def = tl_index_sheets[chosen - commands];
    tl_sheet *result = tl_sheet_new(tl_text_of(def->name));
    if (tl_index_open(&index, settings->database, chosen->writes, error))
        chosen->run(&index, (tl_words){words.items + 1, words.count - 1}, settings, result, error);
    tl_index_close(&index);
    tl_describe_columns(result, def->fields);
    tl_output output = {0};
    tl_writer writer = {.output = &output, .error = error, .top = settings->top};
    if (!error->failed && tl_output_open_sheets(&output, settings->output, error)) {
        tl_writer_begin(&writer, 0, NULL);
        tl_writer_add(&writer, def, result);
        tl_writer_end(&writer);
    } else {
        tl_sheet_free(result);
    }
    tl_output_close(&output, error);
    return !error->failed;
}
