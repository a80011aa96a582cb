/* What those who look for findings share. */
#pragma once

#include "grm/analysis/analysis.h"

/* Less than this is the noise of any machine. */
#define LEAST_SHARE 0.05
#define LEAST_COST (20 * MILLISECOND)

struct finding {
    const char *kind;
    int64_t cost;
    bool is_fatal;
    const struct trace_process *culprit;
    const struct activity *cause, *call;
    const struct trace_process *witness; /* where the evidence is */
    int64_t start, duration;
    struct buffer text;
};

struct findings {
    struct analysis *analysis;
    ARRAY(struct finding) all;
    int64_t capacity; /* the time of all workers together */
    size_t workers;
    bool failed;
};

/* Takes over the finding's text. */
void findings_add(struct findings *findings, struct finding finding);
bool findings_matter(const struct findings *findings, int64_t cost, double least_share);
void finding_append_cost(const struct findings *findings, struct finding *finding);

/* Late senders and receivers, imbalances and serial phases. */
void find_waits(struct findings *findings);
