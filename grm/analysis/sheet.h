/* The tables that are made from an analysis. docs/analysis.md says what their columns mean. */
#pragma once

#include "common/table/builder.h"
#include "grm/analysis/analysis.h"

/* Takes the rows of one table. A failure is noted, and reported at the end. */
struct sheet {
    struct analysis *analysis;
    struct builder builder;
    frame_list *frames;
    bool failed;
    struct error *err;
};

/* It fills in the Job. */
void sheet_add(struct sheet *sheet, struct value *row);

static inline void sheet_lacks_memory(struct sheet *sheet)
{
    sheet->failed = error_no_memory(sheet->err);
}

void fill_findings(struct sheet *sheet);
void fill_critical_path(struct sheet *sheet);
void fill_standings(struct sheet *sheet);

/* Appends one of ANALYSIS_TABLES, as of the analysis's last advance. */
int sheet_make(struct analysis *analysis, enum grm_table table, frame_list *frames,
               struct error *err);
