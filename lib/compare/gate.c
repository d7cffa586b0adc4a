#include "compare/gate.h"

#include "base/statistics.h"
#include "diff/answer.h"
#include "stream/escape.h"
#include "stream/fault.h"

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

/* The warnings that say that some of a run's time is missing from its trace, or wrong. */
static const tl_fault disqualifying[] = {
    TL_FAULT_TRUNCATED,    TL_FAULT_PARTIAL,   TL_FAULT_GARBLED,     TL_FAULT_NO_TIMESTAMP,
    TL_FAULT_BAD_DURATION, TL_FAULT_LOST_WORK, TL_FAULT_EMPTY_STEPS, TL_FAULT_STRAY,
    TL_FAULT_COVERING,     TL_FAULT_CAPTURE,   TL_FAULT_NO_GPU};

bool tl_check_comparable(const tl_saved_reports *reports, const tl_figures *figures,
                         tl_error *error) {
    TL_EACH(report, *reports) {
        for (size_t i = 0; i < TL_COUNT_OF(disqualifying); i++) {
            const tl_warning_type *warning = &tl_fault_warnings[disqualifying[i]];
            if (tl_facts_have_fault(&report->book.facts, disqualifying[i]))
                return tl_fail(error, "%s: cannot judge, since %s; %s", report->file,
                               warning->cause, warning->remedy);
        }
    }
    return !figures->stepless ||
           tl_fail(error,
                   "%s: cannot judge, since it does not say how many steps it has, and %s has "
                   "several; give --steps for each report, or --step-marker for a trace",
                   figures->stepless->file, figures->stepped->file);
}

/* What a rule names. */
typedef struct {
    tl_division level;
    tl_text name; /* as the reports spell it; absent if neither has it */
    bool steady;  /* the basis on which it is measured */
} subject;

/* The baseline and one variant. */
typedef struct {
    const tl_saved_reports *reports;
    const tl_figures *figures;
    size_t variant;
    tl_run_change change;
    tl_verdict *verdict;
    tl_error *noise; /* about the first rule that was too noisy */
} comparison;

static bool same_name(tl_text a, tl_text b, bool any_case) {
    for (size_t i = 0; any_case && i < a.size && a.size == b.size; i++)
        if (tl_lower(a.data[i]) != tl_lower(b.data[i]))
            return false;
    return any_case ? a.size == b.size : tl_text_equal(a, b);
}

static tl_text spelling_in(const tl_parts *parts, tl_text name, bool any_case) {
    TL_EACH(part, *parts)
        if (same_name(part->name, name, any_case))
            return part->name;
    return TL_ABSENT;
}

/* The sheets of the window also have the categories of a layout, and calls that stand for ops. */
static subject find_subject(const comparison *pair, tl_text name) {
    tl_text stem = tl_text_without(name, "_time");
    if (tl_fits_any(stem, TL_LIST(TL_TOTAL, TL_BUSY, TL_IDLE), tl_text_is))
        name = stem;
    const tl_report_figures *sides[TL_SIDES] = {&pair->figures->baseline,
                                                &pair->figures->items[pair->variant]};
    subject found = {0};
    for (int steady = pair->figures->is_steady; steady >= 0; steady--)
        for (int any_case = 0; any_case < 2; any_case++)
            for (tl_division level = 0; level < TL_DIVISION_COUNT; level++)
                for (size_t side = 0; side < TL_SIDES && !found.name.data; side++)
                    found = (subject){level,
                                      spelling_in(&tl_totals_on(sides[side], steady)->parts[level],
                                                  name, any_case),
                                      steady};
    return found;
}

/* Its name is absent if the report lacks it. */
static tl_part measure(const comparison *pair, size_t report, subject what) {
    tl_part sum = {0};
    TL_EACH(part, tl_totals_on(&pair->figures->items[report], what.steady)->parts[what.level])
        if (what.name.data && tl_text_equal(part->name, what.name))
            sum = (tl_part){part->name, .time_ns = sum.time_ns + part->time_ns,
                            .error_ns = sum.error_ns + part->error_ns};
    return sum;
}

static bool fail_absent(const comparison *pair, size_t report, tl_text name, tl_error *error) {
    const tl_run_totals *totals =
        tl_totals_on(&pair->figures->items[report], pair->figures->is_steady);
    const char *file = pair->reports->items[report].file;
    tl_buffer choices = {0};
    for (tl_division level = 0; level < TL_PER_CATEGORY; level++)
        TL_EACH(part, totals->parts[level])
            tl_put_format(&choices, "%.*s, ", TL_BRIEF(part->name));
    if (choices.size)
        tl_fail(error,
                "%s: a rule names '%.*s', which this report lacks; it has %sand its categories "
                "and ops",
                file, TL_BRIEF(name), tl_buffer_string(&choices));
    else
        tl_fail(error, "%s: a rule names '%.*s', but this report has no GPU time; check the trace",
                file, TL_BRIEF(name));
    tl_buffer_free(&choices);
    return false;
}

static bool takes_part(const comparison *pair, size_t report) {
    return report < pair->reports->baseline_count || report == pair->variant;
}

/* The first report that lacks it; or TL_NONE. */
static size_t find_lacking(const comparison *pair, subject what) {
    for (size_t report = 0; report <= pair->variant; report++)
        if (takes_part(pair, report) && !measure(pair, report, what).name.data)
            return report;
    return TL_NONE;
}

static bool check_subject(const comparison *pair, tl_text name, subject what, tl_error *error) {
    bool needs_idle =
        what.level == TL_PER_BUDGET ? !tl_text_is(what.name, TL_BUSY) : what.level == TL_PER_PHASE;
    for (size_t report = 0; report <= pair->variant && needs_idle; report++)
        if (takes_part(pair, report) && pair->figures->items[report].is_selection)
            return tl_fail(error,
                           "%s: cannot judge '%.*s', since this is a selection, which has no idle "
                           "time; judge busy, or select by --step, --from and --to alone",
                           pair->reports->items[report].file, TL_BRIEF(name));
    size_t lacking = find_lacking(pair, what);
    return lacking == TL_NONE || fail_absent(pair, lacking, name, error);
}

typedef struct {
    double before_ns, after_ns;
    double noise_ns; /* twice the standard error of their difference; 0 if that is not known */
} growth;

/* Runs differ by more than their steps do, so several baselines give the better measure of noise.
 * The variant is one more such run. */
static growth growth_of(const comparison *pair, subject what) {
    size_t count = pair->reports->baseline_count;
    double *times_ns = TL_NEW(double, count);
    double variance = 0;
    for (size_t i = 0; i < count; i++) {
        tl_part run = measure(pair, i, what);
        times_ns[i] = run.time_ns;
        variance += run.error_ns * run.error_ns;
    }
    tl_statistics runs = tl_describe(times_ns, count);
    tl_free(times_ns);
    tl_part after = measure(pair, pair->variant, what);
    double within_ns = hypot(sqrt(variance) / (double)count, after.error_ns);
    double between_ns = runs.deviation * sqrt(1 + 1 / (double)count);
    return (growth){runs.mean, after.time_ns, 2 * fmax(fmax(within_ns, between_ns), 0)};
}

static void put_worst_op(tl_buffer *line, const comparison *pair, subject what) {
    if (what.level == TL_PER_CATEGORY || what.level == TL_PER_PHASE ||
        tl_text_is(what.name, TL_IDLE))
        return;
    const tl_part_change *worst =
        tl_worst_op(&pair->change, what.level == TL_PER_WORK ? what.name : TL_ABSENT,
                    what.level == TL_PER_OP ? what.name : TL_ABSENT);
    if (!worst)
        return;
    tl_put_string(line, "; worst op ");
    tl_put_short_name(line, worst->name);
    tl_put_char(line, ' ');
    tl_put_growth(line, (double)worst->time_ns[0], (double)worst->time_ns[1]);
}

/* The tolerance of 1e-12 keeps rounding from failing a limit that is met exactly. */
static void judge(const comparison *pair, const tl_gate_rule *rule, tl_text name, subject what) {
    growth time = growth_of(pair, what);
    double excess_ns =
        time.after_ns - time.before_ns * (1 + rule->percent / 100 + 1e-12) - rule->time_ns;
    bool is_breached = excess_ns > time.noise_ns;
    bool is_noisy = !is_breached && excess_ns > 0;
    pair->verdict->breaches += is_breached;
    if (is_noisy)
        tl_fail(pair->noise,
                "%s: cannot judge, since '%.*s' is too noisy: it is over its limit by less than "
                "its noise; record more steps",
                pair->reports->items[pair->variant].file, TL_BRIEF(name));
    tl_buffer line = {0};
    tl_put_string(&line, is_breached ? "FAIL " : is_noisy ? "?    " : "ok   ");
    if (pair->reports->count > pair->reports->baseline_count + 1)
        tl_put_format(&line, "%s: ", pair->change.labels[1]);
    tl_put_short_name(&line, name);
    tl_put_char(&line, ' ');
    tl_put_growth(&line, time.before_ns, time.after_ns);
    tl_put_format(&line, ", limit %.*s: ", TL_SPELL(rule->limit));
    tl_put_duration_ns(&line, time.before_ns, TL_TWO_DECIMALS);
    tl_put_string(&line, " to ");
    tl_put_duration_ns(&line, time.after_ns, TL_TWO_DECIMALS);
    tl_put_string(&line, pair->change.per_step ? " per step" : "");
    if (time.noise_ns >= 1) {
        tl_put_string(&line, ", noise ±");
        tl_put_duration_ns(&line, time.noise_ns, TL_TWO_DECIMALS);
    }
    put_worst_op(&line, pair, what);
    tl_put_escaped(&pair->verdict->lines, tl_buffer_text(&line));
    tl_put_char(&pair->verdict->lines, '\n');
    tl_buffer_free(&line);
}

/* Fewer prefill steps would hide a slower decode step, so a limit on the total holds for each phase
 * of a serving engine too. */
static void judge_phases(const comparison *pair, const tl_gate_rule *rule) {
    const tl_parts *phases = &pair->figures->baseline.steady.parts[TL_PER_PHASE];
    if (phases->count < 2 &&
        pair->figures->items[pair->variant].steady.parts[TL_PER_PHASE].count < 2)
        return;
    TL_EACH(phase, *phases) {
        subject what = {TL_PER_PHASE, phase->name, true};
        if (find_lacking(pair, what) == TL_NONE)
            judge(pair, rule, phase->name, what);
    }
}

tl_verdict tl_gate_check(const tl_gate_rules *rules, const tl_saved_reports *reports,
                         const tl_figures *figures) {
    tl_verdict verdict = {0};
    tl_error noise = {0};
    tl_check_comparable(reports, figures, &verdict.refusal);
    for (size_t variant = reports->baseline_count;
         variant < reports->count && !verdict.refusal.failed; variant++) {
        comparison pair = {reports,  figures, variant, tl_change_to(figures, reports, variant),
                           &verdict, &noise};
        TL_EACH(rule, *rules) {
            subject what = find_subject(&pair, rule->name);
            if (!check_subject(&pair, rule->name, what, &verdict.refusal))
                break;
            judge(&pair, rule, rule->name, what);
            if (what.steady && what.level == TL_PER_BUDGET && tl_text_is(what.name, TL_TOTAL))
                judge_phases(&pair, rule);
        }
        tl_run_change_free(&pair.change);
    }
    if (verdict.refusal.failed)
        verdict.lines.size = verdict.breaches = 0;
    else if (!verdict.breaches)
        verdict.refusal = noise;
    return verdict;
}
