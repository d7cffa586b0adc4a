#include "path/waits.h"

void tl_waits_open(tl_waits *waits, tl_causes *causes) {
    tl_account *account = causes->account;
    *waits = (tl_waits){account->trace, account, .sites = {account->trace}, .causes = causes};
    tl_schedule_open(&waits->schedule, account);
    tl_find_blocks(waits);
}

void tl_waits_close(tl_waits *waits) {
    tl_schedule_close(&waits->schedule);
    tl_causes_close(waits->causes);
    tl_sites_free(&waits->sites);
    TL_RELEASE(waits->blocks);
}
