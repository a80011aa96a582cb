/* The file that describes a secondary producer, for rgma-sp and for rgmad's --secondaries. */
#pragma once

#include "common/base/array.h"
#include "common/base/buffer.h"

struct secondary_table {
    const char *name, *predicate;
    int history_seconds;
};

/* Its texts are held in `text`. */
struct secondary_file {
    struct buffer text;
    const char *store_name;
    bool history, latest;
    ARRAY(struct secondary_table) tables;
};

/* Fills a zeroed `file`. Free it even after a failure. */
int secondary_file_read(struct secondary_file *file, const char *path, struct error *err);
void secondary_file_free(struct secondary_file *file);
