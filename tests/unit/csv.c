/* A row of CSV that is split the quick way has the cells that libcsv finds. */
#include "check.h"
#include "csv_oracle.h"

int main(void) {
    static const char alphabet[] = "11aa\"\"\",,,;;\t \r\n\xE9";
    bool is_plain;
    CHECK(splits_agree(TL_TEXT("\"KERNEL\",2,,\"f(int, int)\",17"), ',', &is_plain) && is_plain);
    uint64_t seed = 1;
    size_t plain_count = 0;
    for (int i = 0; i < 100000; i++) {
        char line[12];
        for (size_t at = 0; at < sizeof line; at++)
            line[at] = alphabet[next_random(&seed) % sizeof alphabet];
        CHECK(splits_agree((tl_text){line, next_random(&seed) % (sizeof line + 1)}, ",;\t"[i % 3],
                           &is_plain));
        plain_count += is_plain;
    }
    CHECK(plain_count > 5000);
    return check_status();
}
