/* The way in for analyses: each source with its account. */
#ifndef TL_ACCOUNT_LOAD_H
#define TL_ACCOUNT_LOAD_H

#include "account/account.h"
#include "tree/load.h"

/* What a user can tell every program about steps and kernels. */
typedef struct {
    const char *step_marker;
    const char *kernel_rules; /* a file */
    const char *shapes_from;  /* the trace of an eager run */
} tl_account_settings;

/* The rows for a table of options whose settings hold these at `offset`. */
/* clang-format off */
#define TL_ACCOUNT_OPTIONS(offset)                                                                 \
    {"step-marker", 0, TL_OPTION_STRING, (offset) + offsetof(tl_account_settings, step_marker),    \
     "PATTERN", "take the ranges or ops of this name as the steps"},                               \
    {"kernel-rules", 0, TL_OPTION_STRING, (offset) + offsetof(tl_account_settings, kernel_rules),  \
     "FILE", "lines of WORK PATTERN, which say what kind of work your own kernels do"},      \
    {"shapes-from", 0, TL_OPTION_STRING, (offset) + offsetof(tl_account_settings, shapes_from),    \
     "EAGER", "give GPU events the ops, modules and shapes that they have in this eager run"}
/* clang-format on */

extern const tl_option tl_account_options[];

/* The settings of a load, with those of these that the tree stage carries out. */
tl_load_settings tl_load_for_account(tl_load_settings load, const tl_account_settings *settings);

/* A trace and its account, which refers to it. So it stays where it was allocated. */
typedef struct {
    tl_trace trace;
    tl_account account;
} tl_accounted;

/* Accepts NULL. */
void tl_accounted_free(tl_accounted *source);

/* The source is freed afterwards, unless the function takes it over and leaves NULL. */
typedef bool (*tl_take_account)(void *context, tl_accounted **source, tl_error *error);

bool tl_load_accounts(tl_words files, const tl_load_settings *load,
                      const tl_account_settings *settings, tl_trace_content content,
                      tl_take_account take, void *context, tl_error *error);

#endif
