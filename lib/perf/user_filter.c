#include "perf/user_filter.h"

#include <stdio.h>
#include <unistd.h>

#include "base/thread.h"

static void *write_tree(void *argument) {
    tl_user_filter *filter = argument;
    tl_output output = {.name = filter->program, .descriptor = filter->to_program};
    tl_load_tree(filter->traces, &filter->load, tl_printing_sink(&output), &filter->writing_error);
    tl_output_close(&output, &filter->writing_error);
    close(filter->to_program);
    return NULL;
}

bool tl_user_filter_start(tl_user_filter *filter, const char *program, tl_words traces,
                          tl_load_settings load, tl_error *error) {
    *filter = (tl_user_filter){filter->result_name, .program = program, .traces = traces,
                               .load = load,        .to_program = -1,   .from_program = -1};
    int input[2] = {-1, -1};
    int output[2] = {-1, -1};
    if (tl_open_pipe(input, error) && tl_open_pipe(output, error))
        filter->child = tl_start_task(TL_LIST(program), input[0], output[1], error);
    close(input[0]);
    close(output[1]);
    filter->to_program = input[1];
    filter->from_program = output[0];
    snprintf(filter->result_name, sizeof filter->result_name, "/dev/fd/%d", output[0]);
    filter->is_writing = filter->child && tl_start_thread(&filter->writer, write_tree, filter);
    return filter->is_writing ||
           tl_fail(error, "cannot start a thread; raise the limit on processes (ulimit -u)");
}

static void pass_up(const tl_error *cause, tl_error *error) {
    if (cause->failed && !error->failed)
        *error = *cause;
}

bool tl_user_filter_finish(tl_user_filter *filter, tl_error *error) {
    close(filter->from_program);
    if (filter->is_writing)
        pthread_join(filter->writer, NULL);
    else
        close(filter->to_program);
    /* A closed pipe has no message, and only follows from a failure further on. */
    if (filter->writing_error.text[0])
        pass_up(&filter->writing_error, error);
    tl_error ending = {0};
    if (filter->child)
        tl_await_program(filter->child, filter->program, &ending);
    if (ending.text[0])
        pass_up(&ending, error);
    const char *problem = filter->reading_error.text;
    if (tl_text_starts(tl_text_of(problem), filter->result))
        tl_fail(error, "the output of %s%s", filter->program, problem + strlen(filter->result));
    pass_up(&filter->reading_error, error);
    return !(ending.failed &&
             tl_fail(error, "%s failed, so nothing was written", filter->program)) &&
           !error->failed;
}
