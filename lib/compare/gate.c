#include "compare/gate.h"

#include "diff/answer.h"
#include "stream/escape.h"

/* A unit of 0 is a percentage. */
static const struct {
    const char *suffix;
    double unit_ns;
} units[] = {{"%", 0}, {"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}};

static bool parse_rule(tl_text word, tl_gate_rule *rule) {
    const char *equals = tl_text_find_last(word, "=");
    if (!equals)
        return false;
    rule->name = tl_text_trim(tl_text_between(word.data, equals));
    rule->limit = tl_text_trim(tl_text_between(equals + 1, tl_text_end(word)));
    for (size_t i = 0; i < TL_COUNT_OF(units); i++) {
        if (!tl_text_ends(rule->limit, units[i].suffix))
            continue;
        tl_text number = tl_text_first(rule->limit, rule->limit.size - strlen(units[i].suffix));
        double value = 0;
        bool is_number = tl_parse_double(tl_text_trim(number), &value) && isfinite(value);
        rule->percent = units[i].unit_ns == 0 ? value : 0;
        rule->time_ns = value * units[i].unit_ns;
        return is_number && rule->name.size;
    }
    return false;
}

bool tl_gate_parse(tl_words words, tl_gate_rules *rules, tl_error *error) {
    TL_EACH(word, words) {
        tl_gate_rule rule;
        if (!parse_rule(tl_text_of(*word), &rule))
            return tl_fail_usage(error,
                                 "'%s' is no rule; give a name and a limit with its unit, such as "
                                 "GEMM=5%%, total=2%% or aten::mm=0.5ms",
                                 *word);
        TL_PUSH(*rules, rule);
    }
    return true;
}

/* The baseline and one variant. */
typedef struct {
    const tl_saved_report *reports[TL_SIDES];
    const tl_report_figures *figures[TL_SIDES];
    tl_change change;
    double steps[TL_SIDES];
    bool per_step;
} comparison;

typedef enum { ALL_OPS, NO_OPS, OPS_OF_CATEGORY, OPS_OF_NAME } scope;

/* What a rule names. */
typedef struct {
    tl_part_change part;
    scope ops;
} subject;

static bool same_name(tl_text a, tl_text b, bool any_case) {
    for (size_t at = 0; any_case && a.size == b.size && at < a.size; at++)
        if (tl_lower(a.data[at]) != tl_lower(b.data[at]))
            return false;
    return any_case ? a.size == b.size : tl_text_equal(a, b);
}

static bool sum_named(const tl_part_changes *parts, tl_text name, bool any_case,
                      tl_part_change *sum) {
    TL_EACH(part, *parts) {
        if (!same_name(part->name, name, any_case))
            continue;
        sum->name = part->name;
        for (size_t side = 0; side < TL_SIDES; side++) {
            sum->time_ns[side] = tl_add(sum->time_ns[side], part->time_ns[side]);
            sum->present[side] |= part->present[side];
        }
    }
    return sum->name.data != NULL;
}

static subject find_subject(const comparison *pair, tl_text name) {
    const tl_change *change = &pair->change;
    bool is_idle = tl_text_is_any_case(name, "idle") || tl_text_is(name, "idle_time");
    bool is_busy = tl_text_is_any_case(name, "busy") || tl_text_is(name, "busy_time");
    subject found = {.ops = is_idle ? NO_OPS : ALL_OPS};
    if (is_idle || is_busy || tl_text_is_any_case(name, "total") ||
        tl_text_is(name, "total_time")) {
        found.part = is_idle ? change->idle : change->total;
        for (size_t side = 0; side < TL_SIDES; side++) {
            found.part.time_ns[side] -= is_busy ? change->idle.time_ns[side] : 0;
            found.part.present[side] = change->total.time_ns[side] > 0;
        }
        return found;
    }
    for (int any_case = 0; any_case < 2 && !found.part.name.data; any_case++) {
        if (sum_named(&change->categories, name, any_case, &found.part))
            found.ops = OPS_OF_CATEGORY;
        else if (sum_named(&change->ops, name, any_case, &found.part))
            found.ops = OPS_OF_NAME;
    }
    return found;
}

static bool fail_absent(const comparison *pair, size_t side, tl_text name, tl_error *error) {
    enum { MOST_LISTED = 20 };
    const tl_run_totals *totals = &pair->figures[side]->totals;
    tl_buffer choices = {0};
    tl_put_string(&choices, totals->total_ns ? "total, busy, idle, " : "");
    for (size_t i = 0; i < TL_MIN(totals->categories.count, (size_t)MOST_LISTED); i++)
        tl_put_format(&choices, "%.*s, ", TL_BRIEF(totals->categories.items[i].name));
    if (choices.size)
        tl_fail(error, "%s: a rule names '%.*s', which this report lacks; it has %sand its ops",
                pair->reports[side]->file, TL_BRIEF(name), tl_buffer_string(&choices));
    else
        tl_fail(error, "%s: a rule names '%.*s', but this report has no GPU time; check the trace",
                pair->reports[side]->file, TL_BRIEF(name));
    tl_buffer_free(&choices);
    return false;
}

static double time_ns(const comparison *pair, const tl_part_change *part, size_t side) {
    return (double)part->time_ns[side] / pair->steps[side];
}

static double growth_ns(const comparison *pair, const tl_part_change *part) {
    return time_ns(pair, part, 1) - time_ns(pair, part, 0);
}

static void put_growth(tl_buffer *line, const comparison *pair, const tl_part_change *part) {
    tl_put_duration_ns(line, growth_ns(pair, part), TL_WITH_SIGN);
    if (part->time_ns[0])
        tl_put_format(line, " (%+.2f%%)", 100 * growth_ns(pair, part) / time_ns(pair, part, 0));
}

static void put_worst_op(tl_buffer *line, const comparison *pair, const subject *found) {
    const tl_part_change *worst = NULL;
    TL_EACH(op, pair->change.ops) {
        tl_text trait = found->ops == OPS_OF_NAME ? op->name : op->category;
        bool counts = found->ops == ALL_OPS ||
                      (found->ops != NO_OPS && same_name(trait, found->part.name, true));
        if (counts && (!worst || growth_ns(pair, op) > growth_ns(pair, worst)))
            worst = op;
    }
    if (!worst)
        return;
    tl_put_string(line, "; worst op ");
    tl_put_short_name(line, worst->name);
    tl_put_char(line, ' ');
    put_growth(line, pair, worst);
}

/* The tolerance of 1e-12 keeps rounding from failing a limit that is met exactly. */
static bool is_breached(const comparison *pair, const tl_gate_rule *rule,
                        const tl_part_change *part) {
    double before_ns = time_ns(pair, part, 0);
    return growth_ns(pair, part) > before_ns * (rule->percent / 100 + 1e-12) + rule->time_ns;
}

static void put_verdict(tl_buffer *line, const comparison *pair, const tl_gate_rule *rule,
                        const subject *found, bool names_variant) {
    tl_put_string(line, is_breached(pair, rule, &found->part) ? "FAIL " : "ok   ");
    if (names_variant)
        tl_put_format(line, "%s: ", pair->reports[1]->tag);
    tl_put_short_name(line, rule->name);
    tl_put_char(line, ' ');
    put_growth(line, pair, &found->part);
    tl_put_format(line, ", limit %.*s: ", TL_SPELL(rule->limit));
    tl_put_duration_ns(line, time_ns(pair, &found->part, 0), TL_TWO_DECIMALS);
    tl_put_string(line, " to ");
    tl_put_duration_ns(line, time_ns(pair, &found->part, 1), TL_TWO_DECIMALS);
    tl_put_string(line, pair->per_step ? " per step" : "");
    put_worst_op(line, pair, found);
}

static void count_steps(comparison *pair) {
    pair->per_step = pair->reports[0]->steps && pair->reports[1]->steps;
    for (size_t side = 0; side < TL_SIDES; side++) {
        const tl_saved_report *report = pair->reports[side];
        pair->steps[side] = pair->per_step ? (double)report->steps : 1;
        if (!pair->per_step && report->steps > 1)
            tl_message("%s: warning: it does not say how many steps it has, and %s has %lld, so "
                       "whole runs are compared; give --steps for each report",
                       pair->reports[!side]->file, report->file, (long long)report->steps);
    }
}

bool tl_gate_check(const tl_gate_rules *rules, const tl_saved_reports *reports,
                   const tl_report_figures *figures, tl_buffer *lines, size_t *breaches,
                   tl_error *error) {
    tl_buffer line = {0};
    for (size_t variant = 1; variant < reports->count && !error->failed; variant++) {
        comparison pair = {{reports->items, reports->items + variant},
                           {figures, figures + variant},
                           tl_change_between(&figures[0].totals, &figures[variant].totals)};
        count_steps(&pair);
        TL_EACH(rule, *rules) {
            subject found = find_subject(&pair, rule->name);
            if (!found.part.present[0] || !found.part.present[1])
                fail_absent(&pair, found.part.present[0], rule->name, error);
            *breaches += is_breached(&pair, rule, &found.part);
            line.size = 0;
            put_verdict(&line, &pair, rule, &found, reports->count > TL_SIDES);
            tl_put_escaped(lines, tl_buffer_text(&line));
            tl_put_char(lines, '\n');
        }
        tl_change_free(&pair.change);
    }
    tl_buffer_free(&line);
    return !error->failed;
}
