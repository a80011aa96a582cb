/* The tables of the VDB grm, as C sees them: TABLE_Event, Event_TimeNs, Event_COLUMNS and so on. */
#pragma once

#include "common/base/number.h"
#include "common/table/table.h"
#include "grm/tables/columns.h"

#define TABLE_ENUMERATOR(name) TABLE_##name,
enum grm_table { ALL_TABLES(TABLE_ENUMERATOR) TABLE_COUNT };

#define PUBLISHED_TABLE_COUNT TABLE_Block
#define LAST_PUBLISHED_TABLE (PUBLISHED_TABLE_COUNT - 1)
#define FIRST_ANALYSIS_TABLE TABLE_Finding

#define COLUMN_ENUMERATOR(table, name, ...) table##_##name,
#define COLUMN_ENUM(name) enum { COLUMNS_##name(COLUMN_ENUMERATOR, name) name##_COLUMNS };
ALL_TABLES(COLUMN_ENUM)

/* The definition, without the metadata columns. */
const struct table *grm_table(enum grm_table which);
/* Takes "Event" or "grm.Event". Returns -1 for any other table. */
int grm_table_named(const char *name);

enum event_kind {
    EVENT_BEGIN,
    EVENT_END,
    EVENT_SEND,
    EVENT_POST,
    EVENT_RECEIVE,
    EVENT_CANCEL,
    EVENT_COUNTER,
    EVENT_MARK,
    EVENT_LOST,
    EVENT_STALL,
    EVENT_KIND_COUNT,
};

extern const char *const event_kind_names[EVENT_KIND_COUNT];

/* The Name of a stall in which the process was held for a collection. */
#define HELD_NAME "collection"

/* The Reason of a row of Dropped that is about all later events. */
#define REASON_SIZE "size limit"

enum process_status { PROCESS_RUNNING, PROCESS_EXITED, PROCESS_DIED, PROCESS_UNKNOWN };

extern const char *const process_status_names[PROCESS_UNKNOWN + 1];

/* Messages on one channel arrive in the order that they were sent. */
struct channel {
    int64_t world, comm, sender, receiver, tag;
};

static inline bool channels_equal(const struct channel *a, const struct channel *b)
{
    return a->sender == b->sender && a->receiver == b->receiver && a->tag == b->tag &&
           a->comm == b->comm && a->world == b->world;
}

/* A process's Balance adds this for each send, and takes it off for each receive. So the balances
 * of a job add up to 0 when each send has its receive. */
static inline uint64_t channel_weight(struct channel channel)
{
    uint64_t pair = (uint64_t)channel.sender << 32 | (uint32_t)channel.receiver;

    return number_mix(number_mix((uint64_t)(channel.world ^ channel.comm), pair),
                      (uint64_t)channel.tag);
}
