/* The advice on one source. A finding is a change and its simulated gain in step time; one with no
 * change to simulate only informs. The advice borrows the report and its causes, and owns the rest.
 */
#ifndef TL_ADVISE_ADVICE_H
#define TL_ADVISE_ADVICE_H

#include "advise/evidence.h"
#include "causes/change.h"
#include "report/layout.h"

/* In percent of the step: a smaller gain is within the error of the simulation. */
enum { TL_LEAST_GAIN = 1 };

/* So many of the best findings are also simulated together. */
enum { TL_JOINT_FINDINGS = 3 };

typedef enum { TL_TIER_COMPUTE, TL_TIER_FUSION, TL_TIER_SYSTEM, TL_TIER_COUNT } tl_tier;

extern const char *const tl_tier_names[TL_TIER_COUNT];

/* A GPU event that a finding is about, and how much of its time the change would save. */
typedef struct {
    uint32_t event;
    double saved_ns;
} tl_saving;

/* Its strings are static or lie in the advice's arena. */
typedef struct {
    const struct tl_advice_rule *rule;
    const char *subject; /* tells it from the rule's other findings; may be NULL */
    const char *title, *evidence, *remedy, *command;
    TL_VECTOR(const char *) scales; /* the change, as tl-whatif takes it */
    TL_VECTOR(tl_saving) savings;
    struct {
        int64_t time_ns;
        const char *title;  /* one without it */
    } stated_idle;          /* if the title gives a share of idle time */
    tl_interval stretch;    /* of one about idle time: where that lies; else zeros */
    int64_t time_ns, count; /* of what it is about, in all the steps */
    const tl_call_row *row; /* that the evidence names; or NULL */
    size_t run_length;      /* of a fusion finding: so many of the savings are its first run */
    double impact;          /* in percent of the step; NaN if it only informs */
    double together;        /* with the findings above it; or NaN */
    const char *cause;      /* the rule's, unless the finding knows better */
    bool is_of_job;         /* its impact is that of all ranks, so it joins no other */
    uint32_t priority;      /* within its tier, from 1 */
} tl_finding;

/* A kind of work, idle time or the total, per step of each trace. */
typedef struct {
    tl_text name;
    int64_t time_ns, second_ns;
    double calls, second_calls;
} tl_difference;

/* What free communication would gain the job that a source is a rank of. */
typedef struct {
    tl_words files;
    size_t rank_count; /* below 2 if the job is not known */
    double gain;
} tl_job_gain;

extern const char tl_free_communication[];

typedef struct {
    tl_evidence seen;
    tl_job_gain job;
    const tl_causes *causes;              /* NULL if there is nothing to judge */
    TL_VECTOR(tl_finding) findings;       /* the best first, once it is open */
    TL_VECTOR(tl_difference) differences; /* with a second trace; the total is last */
    /* What earlier rules leave for later ones. */
    bool *explained; /* by event: a better rule has found what slows it */
    bool is_cold;    /* much of the trace is warm-up */
    int64_t named_idle_ns;
    const struct tl_advice_rule *rule; /* the one at work */
    tl_scaling change;                 /* the one that is being simulated */
    tl_buffer text;                    /* the sentence that is being made */
    tl_arena arena;
} tl_advice;

typedef struct tl_advice_rule {
    const char *name;
    tl_tier tier;
    enum { TL_ALWAYS, TL_IF_IDLE, TL_IF_ALONE, TL_IF_AGAINST } applies;
    void (*find)(tl_advice *advice);
    const char *cause;
} tl_advice_rule;

/* Takes over the evidence. It must not move while it is open. A failure goes to the report's error.
 */
void tl_advice_open(tl_advice *advice, tl_evidence seen, const tl_causes *causes, tl_job_gain job);
void tl_advice_close(tl_advice *advice);

/* layout.c. Widens a plan to what the findings read. */
void tl_plan_findings(tl_report_plan *plan);

/* layout.c. The advice that a report's layouts share. The report owns it. */
tl_advice *tl_report_advice(tl_report *report);

/* The rule and the subject: the same in any rank or run. */
const char *tl_finding_key(tl_advice *advice, const tl_finding *finding);

/* What to say when no finding has a gain. */
const char *tl_no_findings(tl_advice *advice);

/* The joint gain of the first findings, and their number; 0 if fewer than two have a gain. */
size_t tl_joint_gain(const tl_advice *advice, double *percent);

/* The `make` of each takes the advice. */
extern const tl_sheet_def tl_findings_def, tl_difference_def;

#endif
