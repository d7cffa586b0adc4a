/* The first figures of a report that has the account's sheets: the step, and what fills it. With
 * several GPUs they are means. */
#ifndef TL_RENDER_HEADLINE_H
#define TL_RENDER_HEADLINE_H

#include "render/overview.h"

typedef struct {
    const tl_sheet *summary; /* NULL if the book has none, and then the rest is zero */
    const char *title;       /* "step", "whole trace" or "selection" */
    tl_time_split split;
    double host_wait_us; /* NaN if the trace cannot tell */
    bool has_steps;
} tl_headline;

tl_headline tl_headline_of(const tl_book *book);

/* Appends a sentence on the steps: how many, their spread, and what they were found by. */
void tl_put_steps_note(tl_buffer *text, const tl_headline *headline);

/* Appends a sentence on how the GPUs differ; nothing for one GPU. */
void tl_put_gpus_note(tl_buffer *text, const tl_headline *headline);

/* Appends a sentence on the MFU, and one for each phase that has a floor. */
void tl_put_efficiency_note(tl_buffer *text, const tl_book *book, const tl_headline *headline);

/* The budget of each row of `summary`. */
tl_breakdown tl_gpu_budgets(const tl_headline *headline);

typedef enum {
    TL_BY_WORK,
    TL_BY_PHASE,
    TL_BY_SERVING_STEP,
    TL_BY_HOST_OP,
    TL_PART_LISTS
} tl_part_list;

/* A new ranking, as tl_ranking_of() gives, named by its heading. NULL if the book has no such list,
 * or it would say nothing new. */
tl_sheet *tl_parts_of_step(const tl_book *book, const tl_headline *headline, tl_part_list list);

#endif
