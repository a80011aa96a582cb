/* Numbers and processes, as people read them. */
#pragma once

#include "grm/merge/trace.h"

struct words {
    char text[80];
};

/* These last to the end of the expression, as in printf("%s", say_duration(ns).text). */
struct words say_duration(int64_t ns);
struct words say_process(const struct trace_process *process);

typedef ARRAY(const struct trace_process *) process_list;

/* As in "ranks 0-3, 7". It sorts the list. A scattered one is only counted. */
void append_processes(struct buffer *out, process_list *processes);
/* As in "MPI_Recv at solve.c:12". Either may be NULL. */
void append_place(struct buffer *out, const struct name *name, const struct name *site);
