/* What tl-split says about the pieces that it wrote, and about the steps that it found. */
#ifndef TL_SPLIT_SUMMARY_H
#define TL_SPLIT_SUMMARY_H

#include "split/cutter.h"
#include "split/details.h"
#include "table/field.h"

extern const tl_sheet_def *const tl_split_sheets[];

/* Adds a row and an object to execution_details. */
void tl_summarize_piece(tl_details *details, uint32_t number, const char *path,
                        const tl_piece_figures *figures, const tl_engine_steps *steps,
                        const tl_indices *places);

/* Adds a row for each step. */
void tl_summarize_steps(tl_sheet *sheet, tl_text base, const tl_forest *forest,
                        const tl_engine_steps *steps, const tl_step_ranges *steady);

#endif
