/* scanner [NAME]: with a name, also checks that this scanner is the one in use. */
#include "check.h"
#include "scanner_oracle.h"

enum { ROUNDS = 20000, DEEPEST = 6 };

#define PICK(list, seed) ((list)[next_random(seed) % TL_COUNT_OF(list)])

static const char *const blanks[] = {
    "",
    "",
    "",
    " ",
    "\n      ",
    "\r\n\t",
    "                                                                      "};
static const char *const keys[] = {"\"ph\"", "\"args\"", "\"\"", "\"Input Dims\"", "\"a}b:[,\""};
static const char *const scalars[] = {
    "0",
    "-12",
    "1712195495519689.047",
    "2.5e-3",
    "true",
    "false",
    "null",
    "\"\"",
    "\"aten::mm\"",
    "\"{ [ , : \"",
    "\"void at::native::vectorized_elementwise_kernel<4, (lambda)#1}, array<char*, 3ul> >(int)\""};

static void put_object(tl_buffer *text, uint64_t *seed) {
    char open[DEEPEST] = "{";
    tl_put_char(text, '{');
    for (int depth = 1, first = true; depth;) {
        tl_put_string(text, PICK(blanks, seed));
        if (next_random(seed) % 4 == 0) {
            tl_put_char(text, (char)(open[--depth] + 2));
            first = false;
            continue;
        }
        tl_put_format(text, "%s%s", first ? "" : ",", PICK(blanks, seed));
        if (open[depth - 1] == '{')
            tl_put_format(text, "%s%s:", PICK(keys, seed), next_random(seed) % 8 ? "" : " ");
        tl_put_string(text, PICK(blanks, seed));
        first = depth < DEEPEST && next_random(seed) % 4 == 0;
        if (first)
            tl_put_char(text, open[depth++] = "{["[next_random(seed) % 2]);
        else
            tl_put_string(text, PICK(scalars, seed));
    }
}

int main(int argc, char **argv) {
    static const char damage[] = "\"\"\"\\{}[],: \n\0\x01\x7f\x80\xff"
                                 "1ne";
    tl_scanner scanners[TL_MOST_SCANNERS];
    tl_scanners(scanners);
    if (argc > 1)
        CHECK_TEXT(tl_text_of(scanners[0].name), argv[1]);
    uint64_t seed = 3;
    tl_buffer text = {0};
    for (int round = 0; round < ROUNDS; round++) {
        text.size = 0;
        put_object(&text, &seed);
        bool ok = CHECK(judge_scanners(tl_buffer_text(&text)) == AGREE_TO_TAKE);
        ok &= CHECK(judge_scanners(tl_text_first(tl_buffer_text(&text), text.size - 1)) ==
                    AGREE_TO_DECLINE);
        text.data[1 + next_random(&seed) % (text.size - 1)] = PICK(damage, &seed);
        if (!CHECK(judge_scanners(tl_buffer_text(&text)) != DISAGREE) || !ok) {
            fprintf(stderr, "%s\n", tl_buffer_string(&text));
            break;
        }
    }
    tl_buffer_free(&text);
    return check_status();
}
