#include "grm/monitor/output.h"

/* Above this many events in a period, the job's time counts for more than its trace's size. */
enum { BUSY_ROWS = 250000 };

int output_open(struct output *output, const char *url, const char *job, struct error *err)
{
    output->job = job;
    output->frame = 1;
    if (!(output->publisher = publisher_create(url, true, true, err)))
        return -1;
    for (enum grm_table table = 0; table < PUBLISHED_TABLE_COUNT; table++)
        if (table != TABLE_Job &&
            !(output->outlets[table] = job_declare(output->publisher, table, job, err)))
            return -1;
    output->events = &output->outlets[TABLE_Event]->builder;
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        if (!(output->kinds[kind] = output_label(output, Event_Kind, event_kind_names[kind])))
            return error_no_memory(err);
    return builder_reserve(output->events, BUILDER_ROWS + ROWS_PER_RECORD, err);
}

void output_free(struct output *output)
{
    publisher_free(output->publisher);
    for (size_t column = 0; column < Event_COLUMNS; column++)
        map_free(&output->labels[column]);
}

void output_fail_for_memory(struct output *output)
{
    output->failed = true;
    error_no_memory(&output->failure);
}

struct label *output_label(struct output *output, size_t column, const char *text)
{
    if (!text)
        return NULL;

    size_t size = strlen(text) + 1;
    struct label *label = map_obtain(&output->labels[column], text, size, sizeof *label + size);
    if (label)
        memcpy(label->text, text, size);
    else
        output_fail_for_memory(output);
    return label;
}

void output_code_label(struct output *output, size_t column, struct label *label)
{
    label->frame = output->frame;
    label->code = builder_code(output->events, column, label->text, &output->failure);
    output->failed |= label->code < 0;
}

void output_add_row(struct output *output, enum grm_table table, struct value *row)
{
    struct builder *builder = &output->outlets[table]->builder;

    row[0] = value_text(output->job);
    output->failed |= builder_add_row(builder, row, &output->failure) < 0;
    if (builder_full(builder))
        output_seal(output, table);
}

void output_seal(struct output *output, enum grm_table table)
{
    struct builder *builder = &output->outlets[table]->builder;

    if (table == TABLE_Event && builder->rows) {
        int64_t job = builder_code(builder, Event_Job, output->job, &output->failure);

        output->failed |= job < 0;
        builder_put_run(&builder->columns.items[Event_Job], 0, builder->rows, job);
        output->rows_this_period += builder->rows;
        output->frame++;
    }

    bool busy = MAX(output->rows_this_period, output->rows_last_period) > BUSY_ROWS;
    if (output->failed)
        builder_discard(builder);
    else if (publisher_seal(output->publisher, output->outlets[table],
                            busy ? COMPRESSION_FAST : COMPRESSION_SMALL, &output->failure) < 0)
        output->failed = true;
}

void output_end_period(struct output *output)
{
    output->rows_last_period = output->rows_this_period;
    output->rows_this_period = 0;
}
