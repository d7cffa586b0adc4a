#include "base/duration.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

void tl_put_grouped(tl_buffer *buffer, double value, int decimals) {
    char digits[DBL_MAX_10_EXP + DBL_DIG];
    snprintf(digits, sizeof digits, "%.*f", decimals, fabs(value));
    size_t whole = strcspn(digits, ".");
    if (value < 0 && strpbrk(digits, "123456789"))
        tl_put_char(buffer, '-');
    for (size_t i = 0; i < whole; i++) {
        if (i && (whole - i) % 3 == 0)
            tl_put_char(buffer, ',');
        tl_put_char(buffer, digits[i]);
    }
    tl_put_string(buffer, digits + whole);
}

void tl_put_figure(tl_buffer *buffer, double value) {
    if (fabs(value) >= 100 && fabs(value) < TL_LONGEST_PLAIN_NUMBER)
        tl_put_grouped(buffer, value, 0);
    else
        tl_put_format(buffer, "%.3g", value);
}

void tl_put_duration_ns(tl_buffer *buffer, double time_ns, tl_duration_style style) {
    static const struct {
        double size_ns;
        const char *name;
    } units[] = {{1e3, " µs"}, {1e6, " ms"}, {1e9, " s"}};
    double limit = style == TL_THREE_DIGITS ? 999.5 : 1000;
    size_t unit = 0;
    while (unit + 1 < TL_COUNT_OF(units) && fabs(time_ns) >= limit * units[unit].size_ns)
        unit++;
    double amount = time_ns / units[unit].size_ns;
    if (style == TL_THREE_DIGITS)
        tl_put_figure(buffer, amount);
    else if (style == TL_ASCII)
        tl_put_format(buffer, "%.*f", unit ? 2 : 1, amount);
    else
        tl_put_format(buffer, "%s%.*f", style == TL_WITH_SIGN && amount > 0 ? "+" : "",
                      amount != 0 && fabs(amount) < 0.1 ? 3 : 2, amount);
    if (amount != 0 || style != TL_THREE_DIGITS)
        tl_put_string(buffer, style == TL_ASCII && !unit ? " us" : units[unit].name);
}
