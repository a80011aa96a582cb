#include "grid/link/board.h"

#include "common/base/number.h"
#include "librgma/definition.h"

static int open_producer(struct board *self, struct error *err)
{
    struct producer_terms terms = {.on_disk = self->store_name,
                                   .history = self->history_seconds,
                                   .latest = self->latest_seconds,
                                   .store_name = self->store_name,
                                   .patience = SERVER_PATIENCE};

    if (self->is_open ||
        (self->is_open = publisher_open(&self->publisher, self->member->site, terms, err) == 0))
        return 0;
    publisher_free(&self->publisher);
    self->publisher = (struct publisher){};
    return -1;
}

struct outlet *board_declare(struct board *board, const char *table, struct error *err)
{
    struct outlet *outlet = publisher_outlet(&board->publisher, table);

    if (!outlet && open_producer(board, err) == 0)
        outlet =
            publisher_declare(&board->publisher, table, board->predicate ? board->predicate : "",
                              board->history_seconds, MAX(board->latest_seconds, 1), err);
    if (!outlet || outlet->builder.columns.count)
        return outlet;
    if (definition_fetch(board->member->site, table, &outlet->definition, NULL, err) == 0 &&
        builder_add_table(&outlet->builder, &outlet->definition, false, err) == 0)
        return outlet;
    table_free(&outlet->definition);
    builder_free(&outlet->builder);
    outlet->builder = (struct builder){};
    return NULL;
}

int board_add(struct board *board, const char *table, const struct value *row, size_t width,
              struct error *err)
{
    struct outlet *outlet = board_declare(board, table, err);
    struct value whole[TABLE_MAX_COLUMNS];

    if (!outlet || (builder_full(&outlet->builder) &&
                    publisher_seal(&board->publisher, outlet, COMPRESSION_FAST, err) < 0))
        return -1;
    /* A site may have added columns. */
    for (size_t i = 0; i < outlet->builder.columns.count; i++)
        whole[i] = i < width ? row[i] : value_null();
    return builder_add_row(&outlet->builder, whole, err);
}

int board_send(struct board *board, struct error *err)
{
    struct publisher *publisher = &board->publisher;

    for (size_t i = 0; i < publisher->outlets.count; i++)
        if (publisher_seal(publisher, publisher->outlets.items[i], COMPRESSION_FAST, err) < 0)
            return -1;
    return publisher_send(publisher, err);
}

int board_show(struct board *board, struct error *err)
{
    int status = board_send(board, err);

    publisher_discard(&board->publisher);
    return status;
}

void board_close(struct board *board, bool stay)
{
    if (!board->is_open)
        return;
    remote_end(&board->publisher.remote, stay ? "close" : "destroy", &(struct error){});
    publisher_free(&board->publisher);
    board->publisher = (struct publisher){};
    board->is_open = false;
}
