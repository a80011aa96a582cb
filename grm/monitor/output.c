#include "grm/monitor/output.h"

int output_open(struct output *output, struct courier *courier, struct error *err)
{
    static const size_t by_pattern[] = {Event_Kind, Event_Name, Event_Site, Event_Peer,
                                        Event_Tag,  Event_Comm, Event_Bytes};

    output->courier = courier;
    output->frame = output->user_frame = 1;
    output->events = &courier->builders[TABLE_Event];
    for (size_t i = 0; i < COUNT_OF(by_pattern); i++)
        output->events->columns.items[by_pattern[i]].by_pattern = true;
    return builder_reserve(output->events, BUILDER_ROWS + ROWS_PER_RECORD, err);
}

void output_fail_for_memory(struct output *output)
{
    output->failed = true;
    error_no_memory(&output->failure);
}

struct point *output_point(struct output *output, const char *name, const char *site)
{
    struct buffer key = {0};

    value_append_key(&key, value_text(name));
    size_t site_at = key.size;
    value_append_key(&key, value_text(site));

    struct point *point =
        key.failed ? NULL
                   : map_obtain(&output->points, key.data, key.size, sizeof *point + key.size);
    if (point) {
        const char *texts =
            memcpy(point + 1, key.data, key.size); /* each after a byte for its type */

        point->name = name ? texts + 1 : NULL;
        point->site = site ? texts + site_at + 1 : NULL;
    } else {
        output_fail_for_memory(output);
    }
    buffer_free(&key);
    return point ? point : &output->nowhere;
}

static void put_text(struct output *output, size_t column, size_t entry, const char *text,
                     struct memo *code)
{
    if (!text)
        return;
    if (code->frame != output->frame) {
        *code = (struct memo){
            output->frame, (int32_t)builder_code(output->events, column, text, &output->failure)};
        output->failed |= code->value < 0;
    }
    output_put(output, column, entry, code->value);
}

void output_add_pattern(struct output *output, struct pattern pattern, bool has_envelope,
                        struct memo *memo)
{
    size_t entry = output->events->pattern_count++;

    *memo = (struct memo){output->frame, (int32_t)entry + 1};
    put_text(output, Event_Kind, entry, event_kind_names[pattern.kind],
             &output->kind_codes[pattern.kind]);
    put_text(output, Event_Name, entry, pattern.named->name, &pattern.named->name_code);
    put_text(output, Event_Site, entry, pattern.sited->site, &pattern.sited->site_code);
    if (!has_envelope)
        return;
    if (pattern.comm != COMM_NONE)
        output_put(output, Event_Comm, entry, pattern.comm);
    if (pattern.peer != RECORD_NONE)
        output_put(output, Event_Peer, entry, pattern.peer);
    if (pattern.tag != RECORD_NONE)
        output_put(output, Event_Tag, entry, pattern.tag);
    if (pattern.bytes >= 0)
        output_put(output, Event_Bytes, entry, pattern.bytes);
}

void output_add_row(struct output *output, enum grm_table table, struct value *row)
{
    struct builder *builder = &output->courier->builders[table];

    output->failed |= builder_add_row(builder, row, &output->failure) < 0;
    if (builder_full(builder))
        output_seal(output, table);
}

static_assert((int)Event_TimeNs == (int)UserEvent_TimeNs, "the two are sealed alike");

void output_seal(struct output *output, enum grm_table table)
{
    struct builder *builder = &output->courier->builders[table];

    if ((table == TABLE_Event || table == TABLE_UserEvent) && builder->rows) {
        builder_put_all(&builder->columns.items[Event_TimeNs], builder->rows);
        output->rows_this_period += builder->rows;
        ++*(table == TABLE_Event ? &output->frame : &output->user_frame);
    }

    bool busy = MAX(output->rows_this_period, output->rows_last_period) > output->busy_rows;
    if (output->failed)
        builder_discard(builder);
    else if (courier_seal(output->courier, table, busy ? COMPRESSION_FAST : COMPRESSION_SMALL,
                          &output->failure) < 0)
        output->failed = true;
}

void output_end_period(struct output *output)
{
    output->rows_last_period = output->rows_this_period;
    output->rows_this_period = 0;
}
