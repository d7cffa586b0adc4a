#include "stream/save.h"

#include "base/input.h"
#include "stream/warning.h"

static const char *const show[] = {"tl-show", NULL};

static bool open_rendered(tl_output *output, const char *path, unsigned types,
                          const char *const *renderer, tl_error *error) {
    if (!tl_output_open_as(output, path, types, error))
        return false;
    if (renderer && output->gzip)
        return tl_fail_usage(error, "%s: leave out .gz, or pipe the result to %s", path, *renderer);
    return !renderer || tl_output_pass_through(output, renderer, error);
}

static const char *const *renderer_of_sheets(const char *path) {
    return tl_output_is_terminal(path) ? show : tl_file_type_of(path)->renderer;
}

void tl_expect_sheets(const char *path) {
    if (renderer_of_sheets(path) == show)
        tl_print_warnings(false);
}

bool tl_output_open_sheets(tl_output *output, const char *path, tl_error *error) {
    tl_expect_sheets(path);
    return open_rendered(output, path, TL_FILE_SHEETS, renderer_of_sheets(path), error);
}

bool tl_output_open_events(tl_output *output, const char *path, tl_error *error) {
    return open_rendered(output, path, TL_FILE_EVENTS, tl_file_type_of(path)->renderer, error);
}

static void copy(tl_input *input, const char *path, tl_output *output, tl_error *error) {
    bool is_stream = tl_text_starts(tl_input_peek(input, strlen("#tl\t")), "#tl\t");
    /* Other text is in whatever format its writer chose, but it is no workbook. */
    if (is_stream ? !tl_output_open_sheets(output, path, error)
                  : !tl_output_open_as(output, path, TL_FILE_ANY & ~TL_FILE_WORKBOOK, error))
        return;
    do {
        tl_put(&output->buffer, tl_input_window(input));
        input->at = input->end;
    } while (tl_output_drain(output, error) && tl_input_more(input));
    if (!error->failed && tl_input_check(input, error) && tl_input_damage(input))
        tl_fail(error, "%s: the input is truncated: %s", input->name, tl_input_damage(input));
}

bool tl_save(const tl_save_settings *settings, tl_error *error) {
    if (!settings->check && (settings->folder || !settings->output))
        return tl_fail_usage(error, "name a file with -o; for a folder of sheets, use tl-csv -d");
    tl_input input = {0};
    tl_output output = {0};
    if (settings->check && tl_output_open(&output, NULL, error))
        tl_put_format(&output.buffer, "%s\n", tl_file_type_of(settings->output)->name);
    else if (tl_input_open(&input, NULL, error))
        copy(&input, settings->output, &output, error);
    tl_input_close(&input);
    return tl_output_close(&output, error);
}
