/* Picks ops for replay, from a trace or from the sheets of its report. */
#ifndef TL_REPLAY_PICK_H
#define TL_REPLAY_PICK_H

#include "account/account.h"
#include "base/map.h"
#include "replay/calls.h"
#include "table/book.h"

/* With no uid and no name, the ops that launch GPU work are picked, or with `all` every op. */
typedef struct {
    tl_words uids, names; /* borrowed; a name is a pattern */
    bool all;
    tl_map place_of_uid;
    bool *found; /* for each uid, then each name */
    tl_replay_calls calls;
} tl_picker;

/* Free it even on failure. */
bool tl_picker_open(tl_picker *picker, tl_words uids, tl_words names, bool all, tl_error *error);
void tl_picker_free(tl_picker *picker);

/* The trace was read with `idle` set. If it has no runtime call, as after a grep for ops, or no
 * GPU event, every op counts as launching. */
void tl_pick_from_trace(tl_picker *picker, const tl_account *account);

/* A uid is looked for among the examples, ex_UID. */
bool tl_pick_from_report(tl_picker *picker, const tl_book *book, const char *file, tl_error *error);

/* Fails if a uid or a name has matched nothing, or nothing was picked. */
bool tl_picker_check(const tl_picker *picker, const char *file, tl_error *error);

#endif
