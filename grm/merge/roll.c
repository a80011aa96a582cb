#include "grm/merge/roll.h"

#include "grm/merge/ledger.h"

struct entry {
    bool is_running;
    int64_t collected;
};

/* A monitor gives each row of Clock a frame of its own, so nothing need be decoded. */
bool roll_note(struct roll *roll, const struct frame *frame)
{
    const struct frame_column *running = frame_find_column(frame, "Running"),
                              *collected = frame_find_column(frame, "Collected");
    int64_t monitor;

    if (!frame_monitor(frame, &monitor) || !frame_column_has_values(running))
        return true;

    struct entry *entry = map_obtain(&roll->monitors, &monitor, sizeof monitor, sizeof *entry);
    if (entry)
        *entry = (struct entry){running->max > 0,
                                frame_column_has_values(collected) ? collected->max : 0};
    roll->is_on_request |= frame_column_has_values(collected);
    return entry;
}

size_t roll_count_busy(const struct roll *roll, int64_t collection)
{
    size_t count = 0;

    MAP_EACH (struct entry, entry, &roll->monitors)
        count += entry->is_running && entry->collected < collection;
    return count;
}
