/* One declared table of one producer: its registration, its store, and what it lets in.
 * The producer's lock guards it. */
#pragma once

#include "producer/admit.h"
#include "producer/producer.h"

/* What all the publications of one producer share. */
struct publishing {
    struct producer_info info;
    struct producer_services services;
    struct storage *storage;
    struct archive named_store;
    pthread_mutex_t lock; /* a guest's is taken before its host's, and both before the registry's */
    /* A guest checks and stamps rows as it declared, and its host stores and offers them. */
    struct publishing *host;
    struct map publications; /* by the table's full name */
};

struct publication {
    struct registration registration;
    struct publishing *publishing;
    char *full_name;
    int64_t latest_retention;
    size_t weight; /* in its owner's ration */
    void *relay;   /* of a secondary producer */

    /* These follow the schema. */
    uint64_t version;
    const struct relation *relation;
    struct condition *predicate, *allowed;

    struct frame_label own;      /* for rows that come without an identity */
    struct frame_label expected; /* the origin last heard from, as stored, and its next row */
    uint64_t given_origin;       /* that origin as its publisher gives it */
};

int publication_declare(struct publishing *publishing, struct declaration declaration,
                        struct error *err);
/* Finds a table that was declared, and brings it up to date with the schema. */
struct publication *publication_find(struct publishing *publishing, const char *vdb,
                                     const char *name, struct error *err);
/* The same for "vdb.table". */
struct publication *publication_find_full(struct publishing *publishing, const char *full_name,
                                          struct error *err);
/* Drops expired rows, and all of them if the table was dropped. Returns whether any is left. */
bool publication_purge(struct publication *self, int64_t now);
void publication_end(struct publication *self);

/* `latest_retention` is 0 for the declared one. */
struct stamp publication_stamp(const struct publication *self, const struct caller *caller,
                               int64_t latest_retention);
/* Counts the leading rows that meet the predicate and the write rules; `err` says why the next
 * does not. Returns -1 only if it cannot tell. */
int64_t publication_count_admitted(const struct publication *self, struct frame *frame,
                                   struct error *err);
/* Stores a stamped frame whose rows were admitted. */
int publication_store(struct publication *self, struct frame *frame, struct error *err);
/* Stores a publisher's frame, unless it was stored before. */
int publication_insert(struct publication *self, struct frame *frame, struct stamp stamp,
                       struct error *err);
