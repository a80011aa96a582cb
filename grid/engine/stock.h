/* The files of one guest's tasks. They are kept in a cache by their digest and the guest's subject,
 * so each is uploaded once, and no guest learns what another has sent. */
#pragma once

#include "common/base/array.h"
#include "grid/task/terms.h"

#include <openssl/evp.h>

struct stocked {
    struct buffer entry; /* the payload of its FILE */
    char name[2 * DIGEST_SIZE + 1];
    int64_t missing;
    EVP_MD_CTX *upload; /* NULL once it is whole */
};

/* Start with it zeroed but for the first three. */
struct stock {
    int cache; /* a folder */
    const char *subject;
    int64_t room;
    ARRAY(struct stocked) files;
    ARRAY(int) fds;
    size_t uploads;
};

/* Takes a FILE. Returns 1 if it must be uploaded, 0 if not, or -1. */
int stock_add(struct stock *stock, struct packet packet, struct error *err);
/* Takes a CHUNK. */
int stock_fill(struct stock *stock, struct packet packet, struct error *err);
void stock_free(struct stock *stock);
