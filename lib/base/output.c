#include "base/output.h"

#include <unistd.h>

#include "base/encoder.h"
#include "base/guard.h"
#include "base/process.h"

static bool is_standard(const char *path) {
    return !path || strcmp(path, "-") == 0;
}

bool tl_output_is_terminal(const char *path) {
    return is_standard(path) && isatty(STDOUT_FILENO);
}

bool tl_output_open_unguarded(tl_output *output, const char *path, tl_error *error) {
    *output = (tl_output){.name = path, .draft = tl_draft_open(path, error)};
    if (!output->draft)
        return false;
    output->descriptor = tl_draft_descriptor(output->draft);
    if (tl_is_gzip_name(path))
        output->gzip = tl_encoder_open(output->descriptor);
    return true;
}

bool tl_output_open(tl_output *output, const char *path, tl_error *error) {
    *output = (tl_output){0};
    if (!is_standard(path))
        return (tl_is_descriptor_name(path) || tl_guard_trace(path, error)) &&
               tl_output_open_unguarded(output, path, error);
    *output = (tl_output){.name = "standard output", .descriptor = STDOUT_FILENO};
    tl_widen_pipe(STDOUT_FILENO);
    return true;
}

bool tl_output_open_as(tl_output *output, const char *path, unsigned types, tl_error *error) {
    *output = (tl_output){0};
    return tl_check_suffix(path, types, error) && tl_output_open(output, path, error);
}

void tl_output_open_function(tl_output *output, tl_take_text take, void *context) {
    *output = (tl_output){.name = "the next stage", .take = take, .context = context};
}

bool tl_output_pass_through(tl_output *output, const char *const *argv, tl_error *error) {
    int ends[2];
    if (!tl_open_pipe(ends, error))
        return false;
    output->reader = tl_start_program(argv, ends[0], output->descriptor, error);
    close(ends[0]);
    if (!output->reader) {
        close(ends[1]);
        return false;
    }
    output->name = argv[0];
    output->descriptor = ends[1];
    return true;
}

static bool write_buffer(tl_output *output, bool is_last, tl_error *error) {
    tl_text text = tl_buffer_text(&output->buffer);
    output->buffer.size = 0;
    if (output->take)
        return output->take(output->context, text, error);
    bool written = output->gzip ? tl_encoder_write(output->gzip, text, is_last)
                                : tl_write_all(output->descriptor, text);
    return written || tl_fail_write(error, output->name);
}

bool tl_output_flush(tl_output *output, tl_error *error) {
    return write_buffer(output, false, error);
}

tl_draft *tl_output_seal(tl_output *output, tl_error *error) {
    if (output->name && !error->failed)
        write_buffer(output, true, error);
    tl_encoder_close(output->gzip);
    if (output->reader) {
        if (error->failed)
            tl_end_program(output->reader);
        close(output->descriptor);
        tl_await_program(output->reader, output->name, error);
    }
    tl_draft *draft = output->draft;
    if (draft)
        tl_draft_seal(draft, error);
    tl_buffer_free(&output->buffer);
    *output = (tl_output){0};
    return draft;
}

bool tl_output_close(tl_output *output, tl_error *error) {
    tl_draft *draft = tl_output_seal(output, error);
    return draft ? tl_draft_close(draft, error) : !error->failed;
}
