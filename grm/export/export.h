/* Hands a trace to other tools. Each writer reads it as it stands, and streams. */
#pragma once

#include "grm/analysis/trace_catalog.h"
#include "grm/merge/replay.h"

#include <stdio.h>

/* `path` names nothing yet. */
typedef int export_writer(struct trace *trace, const char *path, struct error *err);
export_writer export_otf2, export_chrome, export_svg, export_sqlite;

/* The diagram, as an svg element. */
int svg_append(const char *trace_path, struct buffer *out, struct error *err);

/* Runs the replay to its end, which a running job's open blocks reach too. */
int export_replay(struct replay *replay, struct error *err);
/* Shows how far it has come, if standard error is a terminal. `done` of -1 clears the line. */
void export_progress(const char *what, double done);
/* Creates the file, for its owner alone. */
FILE *export_open(const char *path, struct error *err);
/* Writes the text to the file, and empties it. Failures show when that is closed. */
void export_flush(FILE *file, struct buffer *text);
int export_close(FILE *file, struct buffer *text, int status, struct error *err);
