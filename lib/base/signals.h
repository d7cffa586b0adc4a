/* Cleaning up when a signal ends the program. */
#ifndef TL_BASE_SIGNALS_H
#define TL_BASE_SIGNALS_H

#include <signal.h>

/* Blocks the fatal signals, and has `clean_up` called before one ends the program. Returns the mask
 * to restore, once what `clean_up` reads is consistent again. There is room for two functions. */
sigset_t tl_hold_signals(void (*clean_up)(void));

#endif
