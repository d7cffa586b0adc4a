/* Guesses the next of a series of small numbers that repeats in long stretches, as the kinds of
 * event in a trace do. It follows an earlier stretch for as long as that is right, and otherwise
 * goes on from where the number last came. All zeros is a new one; the holder frees it. */
#ifndef TL_BASE_PREDICTOR_H
#define TL_BASE_PREDICTOR_H

#include <stdbool.h>

#include "base/memory.h"

/* Places in the series wrap around as their type does. */
typedef struct {
    TL_VECTOR(uint16_t) series;
    TL_VECTOR(uint16_t) place_after; /* by number */
    uint16_t now, followed;
} tl_predictor;

static inline void tl_predictor_free(tl_predictor *predictor) {
    TL_RELEASE(predictor->series);
    TL_RELEASE(predictor->place_after);
    *predictor = (tl_predictor){0};
}

/* The number that is expected after `skipped` others: one that has come, or 0. */
static inline uint16_t tl_predict(const tl_predictor *predictor, uint16_t skipped) {
    uint16_t place = (uint16_t)(predictor->followed + skipped);
    return place < predictor->series.count ? predictor->series.items[place] : 0;
}

/* A number that is new takes the place of the one that was expected. */
static inline void tl_predictor_add(tl_predictor *predictor, uint16_t number) {
    bool goes_on = number == tl_predict(predictor, 0) || number >= predictor->place_after.count;
    predictor->followed =
        goes_on ? (uint16_t)(predictor->followed + 1) : predictor->place_after.items[number];
    while (number >= predictor->place_after.count)
        TL_PUSH(predictor->place_after, 0);
    if (predictor->now == predictor->series.count)
        TL_PUSH(predictor->series, 0);
    predictor->series.items[predictor->now++] = number;
    predictor->place_after.items[number] = predictor->now;
}

#endif
