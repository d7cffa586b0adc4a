/* A predictor follows a series that repeats, and never gives a number that has not come. */
#include "base/predictor.h"

#include "check.h"

int main(void) {
    static const uint16_t loop[] = {0, 1, 0, 2, 0, 1, 3, 0, 0, 4};
    tl_predictor predictor = {0};
    for (size_t i = 0; i < 200000; i++) {
        size_t place = i % TL_COUNT_OF(loop);
        if (i > 3 * TL_COUNT_OF(loop))
            CHECK(tl_predict(&predictor, 0) == loop[place] &&
                  tl_predict(&predictor, 2) == loop[(place + 2) % TL_COUNT_OF(loop)]);
        tl_predictor_add(&predictor, loop[place]);
    }
    tl_predictor_free(&predictor);

    uint64_t seed = 1;
    uint16_t greatest = 0;
    for (size_t i = 0; i < 200000; i++) {
        CHECK(tl_predict(&predictor, (uint16_t)(i % 3)) <= greatest);
        uint16_t number = (uint16_t)(next_random(&seed) % (i / 10 + 1));
        greatest = TL_MAX(greatest, number);
        tl_predictor_add(&predictor, number);
    }
    tl_predictor_free(&predictor);
    return check_status();
}
