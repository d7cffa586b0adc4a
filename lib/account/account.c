#include "account/account.h"

#include "account/parts.h"
#include "base/task.h"
#include "stream/fault.h"

static void find_times(void *account, tl_error *error) {
    (void)error;
    tl_account_find_own_times(account);
    tl_account_find_periods(account);
}

void tl_account_open(tl_account *account, tl_trace *trace, const tl_kernel_rules *rules,
                     bool beside) {
    bool is_capture = tl_facts_have_fault(&trace->facts, TL_FAULT_CAPTURE);
    bool is_selection = tl_text_is(tl_facts_meta(&trace->facts, "selection"), "true");
    *account = (tl_account){trace, TL_NEW(tl_account_event, trace->gpu.count),
                            .has_idle = !is_capture && !is_selection, .is_capture = is_capture,
                            .derived = TL_NEW(struct tl_derived, 1)};
    *account->derived = (struct tl_derived){PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
    for (tl_work work = 0; work < TL_WORK_COUNT; work++)
        tl_intern(&account->labels, tl_text_of(tl_work_name(work)));
    tl_account_find_streams(account);
    tl_task times = {find_times, account};
    if (beside && trace->gpu.count >= TL_WORTH_A_THREAD)
        tl_task_start(&times);
    tl_account_classify(account, trace, rules);
    tl_task_finish(&times, &(tl_error){0});
    TL_EACH(gpu, account->gpus)
        tl_measure_steps(account, gpu);
}

tl_account tl_account_view(const tl_account *account) {
    tl_account view = {.is_view = true};
    memcpy(&view, account, offsetof(tl_account, labels));
    TL_EACH(label, account->labels.texts)
        tl_intern(&view.labels, *label);
    return view;
}

static void free_facts(tl_account *account) {
    TL_EACH(gpu, account->gpus) {
        TL_RELEASE(gpu->events);
        TL_RELEASE(gpu->steps);
    }
    TL_RELEASE(account->gpus);
    TL_RELEASE(account->streams);
    TL_RELEASE(account->host_steps);
    tl_free(account->events);
    if (account->derived) {
        tl_free(account->derived->shares);
        tl_host_free(account->derived->host);
    }
    tl_free(account->derived);
}

void tl_account_close(tl_account *account) {
    if (!account->is_view)
        free_facts(account);
    tl_host_free(account->host);
    tl_strings_free(&account->labels);
    tl_arena_free(&account->arena);
    *account = (tl_account){0};
}
