#include "public/input.h"

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/options.h"
#include "base/thread.h"

static void *copy_to_child(void *argument) {
    tl_filter_input *input = argument;
    tl_input *original = &input->original;
    do {
        if (!tl_write_all(input->pipe, tl_input_window(original)))
            break;
        original->at = original->end;
    } while (tl_input_more(original));
    close(input->pipe);
    return NULL;
}

/* Returns the descriptor that the child is to read; or -1. */
static int start_copier(tl_filter_input *input, tl_error *error) {
    int ends[2];
    if (!tl_open_pipe(ends, error))
        return -1;
    input->pipe = ends[1];
    if (tl_start_thread(&input->copier, copy_to_child, input))
        return ends[0];
    tl_fail(error, "cannot start a thread; raise the limit on processes (ulimit -u)");
    close(ends[0]);
    close(ends[1]);
    return input->pipe = -1;
}

static void start_child(tl_filter_input *input, const char *path, size_t place, tl_stage wanted,
                        bool frames, bool partial, tl_error *error) {
    bool by_name = path && strcmp(path, "-") != 0 && !tl_is_descriptor_name(path) &&
                   (!input->stream.state || tl_input_is_file(&input->stream));
    const char *name = input->stream.state ? input->stream.name : path;
    char rank[sizeof "--default-rank=18446744073709551615"];
    snprintf(rank, sizeof rank, "--default-rank=%zu", place);
    input->program = wanted == TL_STAGE_TREE ? "tl-tree" : "tl-parse";
    tl_words argv = {0};
    TL_PUSH(argv, input->program);
    TL_PUSH(argv, rank);
    if (frames)
        TL_PUSH(argv, "--frames");
    if (partial && wanted == TL_STAGE_TREE)
        TL_PUSH(argv, "--partial");
    TL_PUSH(argv, "--");
    TL_PUSH(argv, by_name ? path : "-");
    TL_PUSH(argv, NULL);
    input->original = input->stream;
    input->stream = (tl_input){0};
    int from = by_name ? STDIN_FILENO : start_copier(input, error);
    int ends[2];
    if (from >= 0 && tl_open_pipe(ends, error)) {
        input->child = tl_start_program(argv.items, from, ends[1], error);
        close(ends[1]);
        tl_input_adopt(&input->stream, ends[0], name);
    }
    if (from > STDIN_FILENO)
        close(from);
    TL_RELEASE(argv);
}

/* A child that fails says why, so its empty output needs no message. */
static bool await_first_line(tl_filter_input *input, tl_error *error) {
    if (error->failed || tl_input_peek(&input->stream, 1).size)
        return !error->failed;
    pid_t child = input->child;
    input->child = 0;
    return tl_await_program(child, input->program, error);
}

bool tl_filter_input_open(tl_filter_input *input, const char *path, size_t place, tl_stage wanted,
                          bool frames, bool partial, tl_error *error) {
    *input = (tl_filter_input){.pipe = -1};
    bool is_folder = path && tl_is_folder(path);
    if (!is_folder && !tl_input_open(&input->stream, path, error))
        return false;
    if (is_folder || tl_stage_of(&input->stream) < wanted) {
        start_child(input, path, place, wanted, frames, partial, error);
        if (!await_first_line(input, error))
            return false;
    }
    input->reader = tl_reader_open(&input->stream, wanted, partial);
    return true;
}

bool tl_filter_input_close(tl_filter_input *input, tl_error *error) {
    if (input->reader)
        tl_reader_close(input->reader);
    if (input->child && error->failed)
        tl_end_program(input->child);
    tl_input_close(&input->stream);
    if (input->child)
        tl_await_program(input->child, input->program, error);
    if (input->original.state && input->pipe >= 0) {
        pthread_join(input->copier, NULL);
        if (tl_input_damage(&input->original))
            tl_message("%s: warning: the input is truncated: %s", input->original.name,
                       tl_input_damage(&input->original));
        tl_input_check(&input->original, error);
    }
    tl_input_close(&input->original);
    *input = (tl_filter_input){0};
    return !error->failed;
}
