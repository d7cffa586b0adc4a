/* How near the steps of each phase come to the floor that the model of --model-config sets. */
#ifndef TL_ACCOUNT_SPEED_OF_LIGHT_H
#define TL_ACCOUNT_SPEED_OF_LIGHT_H

#include "account/account.h"
#include "model/costs.h"
#include "table/field.h"

extern const tl_field tl_speed_of_light_fields[];

void tl_add_speed_of_light(tl_sheet *sheet, const tl_account *account, const tl_costs *costs);

#endif
