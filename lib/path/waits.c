#include "path/waits.h"

void tl_waits_open(tl_waits *waits, tl_account *account) {
    *waits = (tl_waits){account->trace, account, .sites = {account->trace}};
    tl_schedule_open(&waits->schedule, account);
}

void tl_waits_close(tl_waits *waits) {
    tl_schedule_close(&waits->schedule);
    tl_causes_close(waits->causes);
    tl_sites_free(&waits->sites);
    tl_gaps_free(waits->gaps);
}
