#define ZLIB_CONST
#include "base/output.h"

#include <unistd.h>
#include <zlib.h>

#include "base/guard.h"
#include "base/process.h"

enum { GZIP_WINDOW = 15 + 16, GZIP_MEMORY_LEVEL = 8, GZIP_LEVEL = 3 };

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
    if (tl_is_gzip_name(path)) {
        output->gzip = TL_NEW(z_stream, 1);
        if (deflateInit2(output->gzip, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY_LEVEL,
                         Z_DEFAULT_STRATEGY) != Z_OK)
            tl_out_of_memory();
    }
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

static bool write_compressed(tl_output *output, tl_text text, int flush) {
    z_stream *gzip = output->gzip;
    char packed[TL_OUTPUT_BATCH];
    do {
        tl_text part = tl_text_first(text, INT32_MAX);
        text = tl_text_after(text, part.size);
        gzip->next_in = (const Bytef *)part.data;
        gzip->avail_in = (uInt)part.size;
        do {
            gzip->next_out = (Bytef *)packed;
            gzip->avail_out = sizeof packed;
            deflate(gzip, text.size ? Z_NO_FLUSH : flush);
            gzip->next_out = NULL;
            if (!tl_write_all(output->descriptor,
                              (tl_text){packed, sizeof packed - gzip->avail_out}))
                return false;
        } while (!gzip->avail_out);
    } while (text.size);
    return true;
}

static bool write_buffer(tl_output *output, int flush, tl_error *error) {
    tl_text text = tl_buffer_text(&output->buffer);
    output->buffer.size = 0;
    if (output->take)
        return output->take(output->context, text, error);
    bool written = output->gzip ? write_compressed(output, text, flush)
                                : tl_write_all(output->descriptor, text);
    return written || tl_fail_write(error, output->name);
}

bool tl_output_flush(tl_output *output, tl_error *error) {
    return write_buffer(output, Z_NO_FLUSH, error);
}

tl_draft *tl_output_seal(tl_output *output, tl_error *error) {
    if (output->name && !error->failed)
        write_buffer(output, Z_FINISH, error);
    if (output->gzip)
        deflateEnd(output->gzip);
    if (output->reader) {
        if (error->failed)
            tl_end_program(output->reader);
        close(output->descriptor);
        tl_await_program(output->reader, output->name, error);
    }
    tl_draft *draft = output->draft;
    if (draft)
        tl_draft_seal(draft, error);
    free(output->gzip);
    tl_buffer_free(&output->buffer);
    *output = (tl_output){0};
    return draft;
}

bool tl_output_close(tl_output *output, tl_error *error) {
    tl_draft *draft = tl_output_seal(output, error);
    return draft ? tl_draft_close(draft, error) : !error->failed;
}
