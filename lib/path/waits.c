#include "path/waits.h"

void tl_waits_open(tl_waits *waits, tl_account *account) {
    const tl_trace *trace = account->trace;
    *waits = (tl_waits){trace, account, .sites = {trace}, .causes = tl_causes_open(account)};
    tl_schedule_open(&waits->schedule, account);
    tl_find_blocks(waits);
}

void tl_waits_close(tl_waits *waits) {
    tl_schedule_close(&waits->schedule);
    tl_causes_close(waits->causes);
    tl_sites_free(&waits->sites);
    TL_RELEASE(waits->blocks);
}
