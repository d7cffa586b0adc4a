/* What the sheets of tl-path come to, in sentences. */
#ifndef TL_PATH_ANSWER_H
#define TL_PATH_ANSWER_H

#include "path/waits.h"

/* The sheet "answer", which the caller frees. Any of the others may be empty. */
tl_sheet *tl_path_answer(tl_waits *waits, const tl_steps *steps, const tl_sheet *sites,
                         const tl_sheet *critical, const tl_sheet *memory);

#endif
