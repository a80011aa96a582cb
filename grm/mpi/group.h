/* What the wrappers know of each communicator: an id that all its members work out alike, without
 * a word between them, and who its members are in the world. */
#pragma once

#include "common/base/map.h"
#include "grm/mpi/wrap.h"

struct group {
    uint32_t id;
    int rank;
    int peer_count; /* of the other side, in an inter-communicator */
    int *peers;     /* their world ranks; NULL in the world itself */
    int64_t collectives;
    size_t references; /* the communicator's, and those of its pending receives */
    struct map children;
};

extern struct group group_world;

/* Call once MPI is initialised. */
void groups_start(void);

struct group *group_look_up(MPI_Comm comm);

/* NULL before MPI_Init, and for MPI_COMM_NULL. The group lasts as long as the communicator. */
static inline struct group *group_of(MPI_Comm comm)
{
    return comm == MPI_COMM_WORLD && group_world.peer_count ? &group_world : group_look_up(comm);
}

/* RECORD_NONE for MPI_PROC_NULL, a wildcard, or a process of another world. */
static inline int32_t group_peer(const struct group *group, int rank)
{
    if (!group || rank < 0 || rank >= group->peer_count)
        return RECORD_NONE;
    return group->peers ? group->peers[rank] : rank;
}

/* Notes a new communicator, which has the members of `like`. Those with one parent, the same
 * members and the same `tag` are told apart by counting. */
void group_create(MPI_Comm comm, MPI_Comm like, MPI_Comm parent, int tag);
void group_forget(MPI_Comm comm);

/* These two need the lock. */
static inline struct group *group_share(struct group *group)
{
    group->references++;
    return group;
}

void group_release(struct group *group);
