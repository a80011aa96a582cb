/* A producer of the grid's tables. It is made, and each table is declared, at the first row. */
#pragma once

#include "grid/link/member.h"
#include "librgma/publisher.h"

/* A process shows its rows again this often, and they go with it soon after it has died. */
#define REFRESH_PERIOD (2 * SECOND)
enum { LIVE_SECONDS = 8 };

/* Start with it zeroed but for the first five, of which it borrows the pointers. */
struct board {
    const struct member *member;
    int history_seconds, latest_seconds; /* 0 if it answers no such query */
    const char *predicate, *store_name;  /* either may be NULL */
    struct publisher publisher;
    bool is_open;
};

#define ROW(...) \
    ((const struct value[]){__VA_ARGS__}), COUNT_OF(((const struct value[]){__VA_ARGS__}))

struct outlet *board_declare(struct board *board, const char *table, struct error *err);
/* ROW() gives it the values, in the order of the table's columns. */
int board_add(struct board *board, const char *table, const struct value *row, size_t width,
              struct error *err);
/* After a temporary error the rows are kept for the next call, which stores each once. */
int board_send(struct board *board, struct error *err);
/* The same for rows that will be shown again, and are not kept. */
int board_show(struct board *board, struct error *err);
/* Its rows go with it, unless they are to `stay` for their time. It may then be used again. */
void board_close(struct board *board, bool stay);
