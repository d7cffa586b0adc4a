#include "base/signals.h"

#include "base/memory.h"

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXFSZ};

/* A signal handler can reach only a global. */
static void (*volatile clean_ups[2])(void);

static void die_cleanly(int signal_number) {
    for (size_t i = 0; i < TL_COUNT_OF(clean_ups) && clean_ups[i]; i++)
        clean_ups[i]();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

sigset_t tl_hold_signals(void (*clean_up)(void)) {
    sigset_t held;
    sigset_t before;
    sigemptyset(&held);
    for (size_t i = 0; i < TL_COUNT_OF(fatal_signals); i++) {
        sigaddset(&held, fatal_signals[i]);
        if (!clean_ups[0] && signal(fatal_signals[i], die_cleanly) == SIG_IGN)
            signal(fatal_signals[i], SIG_IGN);
    }
    pthread_sigmask(SIG_BLOCK, &held, &before);
    size_t place = clean_ups[0] && clean_ups[0] != clean_up;
    if (!clean_ups[place])
        atexit(clean_up);
    clean_ups[place] = clean_up;
    return before;
}
