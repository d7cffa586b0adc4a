/* The tables that the long forms of the advice show under a finding. */
#ifndef TL_ADVISE_TABLES_H
#define TL_ADVISE_TABLES_H

#include "advise/advice.h"

/* The data of a compute finding, or of a fusion finding in one of the traces (0 or 1). Lines within
 * a cell are split by newlines. The caller frees the sheet. */
tl_sheet *tl_compute_table(tl_advice *advice, const tl_finding *finding);
tl_sheet *tl_fusion_table(tl_advice *advice, const tl_finding *finding, size_t side);

#endif
