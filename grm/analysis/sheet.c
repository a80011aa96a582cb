#include "grm/analysis/sheet.h"

#include "grm/analysis/waits.h"

static void seal(struct sheet *sheet)
{
    sheet->failed =
        sheet->failed ||
        frame_list_add(sheet->frames,
                       builder_finish(&sheet->builder, (struct frame_label){.table = ""},
                                      COMPRESSION_NONE, sheet->err),
                       sheet->err) < 0;
}

void sheet_add(struct sheet *sheet, struct value *row)
{
    row[0] = value_of_name(sheet->analysis->trace->job);
    sheet->failed = sheet->failed || builder_add_row(&sheet->builder, row, sheet->err) < 0;
    if (builder_full(&sheet->builder))
        seal(sheet);
}

struct rest {
    const struct activity *activity;
    int64_t time;
};

static void note_rest(void *rests, const struct trace_thread *thread,
                      const struct activity *activity, int64_t from, int64_t to)
{
    ((struct rest *)rests)[thread->index] = (struct rest){activity, to - from};
}

static void fill_profile(struct sheet *sheet)
{
    struct analysis *analysis = sheet->analysis;
    struct rest *rests = calloc(analysis->strands.count + 1, sizeof *rests);

    if (!rests) {
        sheet_lacks_memory(sheet);
        return;
    }
    timeline_visit_rest(&analysis->timeline, note_rest, rests);
    EACH_STRAND (strand, analysis) {
        struct rest rest = rests[strand->thread->index];

        for (size_t i = 0; i < analysis->timeline.activities.count; i++) {
            const struct activity *activity = analysis->timeline.activities.items[i];
            struct spent spent = strand_spent(strand, i);

            spent.time += activity == rest.activity ? rest.time : 0;
            if (spent.time || spent.calls)
                sheet_add(
                    sheet,
                    (struct value[Profile_COLUMNS]){
                        [Profile_Process] = value_unless_none(strand->thread->process->number),
                        [Profile_Rank] = value_unless_none(strand->thread->process->rank),
                        [Profile_Thread] = value_unless_none(strand->thread->number),
                        [Profile_Name] = value_of_name(activity->name),
                        [Profile_Site] = value_of_name(activity->site),
                        [Profile_Calls] =
                            activity->is_gap ? value_null() : value_integer(spent.calls),
                        [Profile_SelfNs] = value_integer(spent.time),
                        [Profile_WaitNs] = value_integer(spent.waited),
                    });
        }
    }
    free(rests);
}

static void fill_waits(struct sheet *sheet)
{
    const struct analysis *analysis = sheet->analysis;
    struct map totals = {0};

    if (!waits_total(analysis, &totals))
        sheet_lacks_memory(sheet);
    MAP_EACH (struct wait_total, total, &totals) {
        const struct activity *call = analysis->timeline.activities.items[total->key.activity];
        const struct activity *cause =
            analysis->timeline.activities.items[total->key.cause.activity];
        const struct trace_process *culprit =
            analysis->strands.items[total->key.cause.thread].thread->process;

        sheet_add(sheet, (struct value[Wait_COLUMNS]){
                             [Wait_Kind] = value_text(wait_kind_names[total->key.kind]),
                             [Wait_Name] = value_of_name(call->name),
                             [Wait_Site] = value_of_name(call->site),
                             [Wait_CauseProcess] = value_unless_none(culprit->number),
                             [Wait_CauseRank] = value_unless_none(culprit->rank),
                             [Wait_CauseName] = value_of_name(cause->name),
                             [Wait_CauseSite] = value_of_name(cause->site),
                             [Wait_Calls] = value_integer(total->count),
                             [Wait_WaitNs] = value_integer(total->time),
                         });
    }
    map_free(&totals);
}

struct world {
    int64_t number, workers, start, end, useful, most_useful;
};

static void fill_efficiency(struct sheet *sheet)
{
    const struct analysis *analysis = sheet->analysis;
    struct map worlds = {0};

    EACH_STRAND (strand, analysis) {
        int64_t number = strand->thread->process->world, useful = strand_useful(analysis, strand);
        struct world *world = analysis_counts(analysis, strand)
                                  ? map_obtain(&worlds, &number, sizeof number, sizeof *world)
                                  : NULL;

        if (world)
            *world = (struct world){
                number,
                world->workers + 1,
                MIN(world->workers ? world->start : INT64_MAX, strand->start + strand->held),
                MAX(world->end, strand_end(analysis, strand)),
                world->useful + useful,
                MAX(world->most_useful, useful)};
        else if (analysis_counts(analysis, strand))
            sheet_lacks_memory(sheet);
    }
    MAP_EACH (struct world, world, &worlds) {
        double mean = (double)world->useful / (double)world->workers,
               elapsed = (double)(world->end - world->start);

        sheet_add(sheet,
                  (struct value[Efficiency_COLUMNS]){
                      [Efficiency_World] = value_unless_none(world->number),
                      [Efficiency_Workers] = value_integer(world->workers),
                      [Efficiency_ElapsedNs] = value_integer(world->end - world->start),
                      [Efficiency_UsefulNs] = value_integer(world->useful),
                      [Efficiency_LoadBalance] = value_real(mean / (double)world->most_useful),
                      [Efficiency_Communication] = value_real((double)world->most_useful / elapsed),
                      [Efficiency_Parallel] = value_real(mean / elapsed),
                  });
    }
    map_free(&worlds);
}

int sheet_make(struct analysis *analysis, enum grm_table table, frame_list *frames,
               struct error *err)
{
    static void (*const fillers[TABLE_COUNT])(struct sheet *) = {
        [TABLE_Finding] = fill_findings, [TABLE_Efficiency] = fill_efficiency,
        [TABLE_Wait] = fill_waits,       [TABLE_CriticalPath] = fill_critical_path,
        [TABLE_Profile] = fill_profile,  [TABLE_Standing] = fill_standings};
    struct sheet sheet = {analysis, .frames = frames, .err = err};

    sheet.failed = builder_add_table(&sheet.builder, grm_table(table), false, err) < 0;
    if (!sheet.failed)
        fillers[table](&sheet);
    if (sheet.builder.rows)
        seal(&sheet);
    builder_free(&sheet.builder);
    return -sheet.failed;
}
