#include "base/task.h"

#include "base/thread.h"

bool tl_may_use_threads(int64_t limit) {
    return (limit ? limit : tl_allowed_cpus()) > 1;
}

static void hold(void *messages, const char *text) {
    tl_put(messages, (tl_text){text, strlen(text) + 1});
}

static void *run_apart(void *context) {
    tl_task *task = context;
    tl_divert_messages(hold, &task->messages);
    task->run(task->context, &task->error);
    return NULL;
}

void tl_task_start(tl_task *task) {
    bool has_cpu = !tl_pages_need_a_cpu() || tl_allowed_cpus() > 2;
    task->has_thread = has_cpu && tl_start_thread(&task->thread, run_apart, task);
}

bool tl_task_finish(tl_task *task, tl_error *error) {
    if (task->has_thread)
        pthread_join(task->thread, NULL);
    else if (task->run && !error->failed)
        task->run(task->context, error);
    tl_text rest = tl_buffer_text(&task->messages);
    for (tl_text text; !error->failed && tl_text_split(&rest, '\0', &text) && rest.data;)
        tl_message("%s", text.data);
    if (task->error.failed && !error->failed)
        *error = task->error;
    tl_buffer_free(&task->messages);
    *task = (tl_task){0};
    return !error->failed;
}

void tl_task_abandon(tl_task *task) {
    tl_task_finish(task, &(tl_error){.failed = true});
}
