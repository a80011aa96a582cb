#include "grid/space/window.h"

void window_init(struct window *window, const struct member *member, const char *name,
                 int64_t address, struct shelves *shelves)
{
    struct board live = {member, .latest_seconds = LIVE_SECONDS};

    *window = (struct window){shelves, name, address, .space = live, .tuples = {live, live}};
}

static int add_tuple(void *context, const struct cell *row, struct error *err)
{
    struct window *self = context;
    int64_t until = row[2].value.integer;
    struct buffer words = {};

    tuple_spell(&words, (struct fields){row[3].bytes, row[3].size}, ", ");

    int status = board_add(self->filling, "grid.Tuple",
                           ROW(value_text(self->space.member->subject),
                               value_integer(self->shelves->part), row[0].value, row[1].value,
                               value_text(row[3].bytes ? buffer_text(&words) : NULL),
                               until ? value_timestamp(until * 1000) : value_null()),
                           err);
    buffer_free(&words);
    return status;
}

/* A row cannot be taken back, but its producer can be. So two take turns. */
static int show_tuples(struct window *self, struct error *err)
{
    struct board *fresh = &self->tuples[self->tuples[0].is_open];
    struct board *old = &self->tuples[fresh == self->tuples];

    self->filling = fresh;

    bool failed =
        shelves_list(self->shelves, add_tuple, self, err) < 0 || board_show(fresh, err) < 0;
    board_close(old, false);
    return -failed;
}

int window_refresh(struct window *window, int waiting, struct error *err)
{
    const struct member *member = window->space.member;
    int64_t now = clock_monotonic();

    if (window->shown && now - window->shown < REFRESH_PERIOD / (window->is_stale ? 4 : 1))
        return 0;
    window->is_stale = false;

    bool failed =
        board_add(&window->space, "grid.Space",
                  ROW(value_text(member->subject), value_text(window->name),
                      value_integer(window->shelves->part), value_integer(window->address),
                      value_text(member->host), value_integer(window->shelves->tuples),
                      value_integer(shelves_count_leased(window->shelves)), value_integer(waiting)),
                  err) < 0 ||
        board_show(&window->space, err) < 0 || show_tuples(window, err) < 0;
    window->shown = clock_monotonic();
    return -failed;
}

void window_close(struct window *window)
{
    board_close(&window->space, false);
    board_close(&window->tuples[0], false);
    board_close(&window->tuples[1], false);
}
