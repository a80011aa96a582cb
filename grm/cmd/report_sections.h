/* After its findings, the report is a few queries on the analysis's tables. */
#pragma once

struct section {
    const char *key, *table;     /* for JSON, which has all the rows */
    const char *title, *summary; /* for people */
};

/* Ends with a zeroed one. */
extern const struct section report_sections[];
