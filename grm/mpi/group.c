#include "grm/mpi/group.h"

#include "common/base/number.h"
#include "grm/mpi/names.h"

#include <stdlib.h>
#include <unistd.h>

struct group group_world = {.id = COMM_WORLD, .references = 1};

static MPI_Group world_members;
static int world_rank;
static struct map groups; /* of pointers, by handle */

/* Made of whatever the launcher calls this world. Only the first pair of variables that is
 * there counts, since later ones may differ from host to host. A process on its own may have none.
 */
static int64_t world_id(int size)
{
    static const char *const variables[] = {
        "PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports",
        "PMI_SPAWNED",    WORLD_VARIABLE,
        "SLURM_JOB_ID",   "SLURM_STEP_ID"};
    size_t count = getenv("PMIX_NAMESPACE") ? 2 : getenv(WORLD_VARIABLE) ? 4 : 6;
    uint64_t hash = (uint64_t)(size == 1 ? getpid() : getenv("PMI_SPAWNED") ? getppid() : 0);

    for (size_t i = 0; i < count; i++)
        for (const char *text = getenv(variables[i]); text && *text; text++)
            hash = number_mix(hash, (unsigned char)*text);
    return (int64_t)(hash % INT32_MAX) + 1;
}

void groups_start(void)
{
    int size, level;

    PMPI_Query_thread(&level);
    wrap_concurrent = level == MPI_THREAD_MULTIPLE;
    PMPI_Comm_group(MPI_COMM_WORLD, &world_members);
    PMPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    group_world.rank = world_rank;
    group_world.peer_count = size;
    grmtrace_private_join(world_id(size), world_rank, wrap_concurrent);
    if (world_rank == 0)
        grmtrace_private_define_comm(COMM_WORLD, NULL, size);
}

struct side {
    int *ranks;
    int count;
    uint64_t hash;
};

static struct side read_side(MPI_Comm comm, int (*get_members)(MPI_Comm, MPI_Group *))
{
    struct side side = {0};
    MPI_Group members;

    get_members(comm, &members);
    PMPI_Group_size(members, &side.count);
    side.ranks = calloc(2 * (size_t)side.count, sizeof *side.ranks);
    if (side.ranks) {
        int *own = side.ranks + side.count;

        for (int i = 0; i < side.count; i++)
            own[i] = i;
        PMPI_Group_translate_ranks(members, side.count, own, world_members, side.ranks);
        for (int i = 0; i < side.count; i++) {
            side.ranks[i] = side.ranks[i] == MPI_UNDEFINED ? RECORD_NONE : side.ranks[i];
            side.hash = number_mix(side.hash, (uint32_t)side.ranks[i]);
        }
    }
    PMPI_Group_free(&members);
    return side;
}

void group_release(struct group *group)
{
    if (!group || --group->references)
        return;
    map_free(&group->children);
    free(group->peers);
    free(group);
}

/* Needs the lock. Returns 0 if memory ran out. */
static uint32_t choose_id(struct group *parent, uint64_t members_hash, int tag)
{
    uint64_t kin = number_mix(members_hash, (uint32_t)tag);
    uint64_t *count = map_obtain(&parent->children, &kin, sizeof kin, sizeof *count);

    if (!count)
        return 0;
    return (uint32_t)(number_mix(number_mix(parent->id, kin), (*count)++) %
                          (UINT32_MAX - COMM_FIRST_HASHED) +
                      COMM_FIRST_HASHED);
}

static bool enroll(MPI_Comm comm, struct group *group, struct group *parent, uint64_t members_hash,
                   int tag)
{
    wrap_lock();
    group->id = choose_id(parent, members_hash, tag);

    struct group **entry =
        group->id ? map_obtain(&groups, &comm, sizeof(MPI_Comm), sizeof(struct group *)) : NULL;
    if (entry) {
        group_release(*entry);
        *entry = group;
    }
    wrap_unlock();
    return entry;
}

static struct group *describe(MPI_Comm comm, MPI_Comm like, struct group *parent, int tag)
{
    struct group *group = malloc(sizeof *group);
    struct side own = read_side(like, PMPI_Comm_group), other = {0};
    int inter, rank;

    PMPI_Comm_rank(like, &rank);
    PMPI_Comm_test_inter(like, &inter);
    if (inter)
        other = read_side(like, PMPI_Comm_remote_group);

    struct side *peers = inter ? &other : &own;
    if (group)
        *group = (struct group){
            .rank = rank, .peer_count = peers->count, .peers = peers->ranks, .references = 1};
    /* A sum, so that both sides get the same. */
    if (group && own.ranks && peers->ranks &&
        enroll(comm, group, parent, own.hash + other.hash, tag)) {
        if (rank == 0)
            grmtrace_private_define_comm(group->id, own.ranks, own.count);
        peers->ranks = NULL;
    } else {
        free(group);
        group = NULL;
        recorder_lose();
    }
    free(own.ranks);
    free(other.ranks);
    return group;
}

/* MPI_COMM_SELF, and communicators from calls that are not traced, are met only when used. */
struct group *group_look_up(MPI_Comm comm)
{
    if (!group_world.peer_count || !comm || comm == MPI_COMM_NULL)
        return NULL;
    wrap_lock();
    struct group **entry = map_find(&groups, &comm, sizeof(MPI_Comm));
    struct group *group = entry ? *entry : NULL;
    wrap_unlock();
    return group ? group : describe(comm, comm, &group_world, -1);
}

void group_create(MPI_Comm comm, MPI_Comm like, MPI_Comm parent, int tag)
{
    struct group *parent_group = group_of(parent);

    if (parent_group && comm != MPI_COMM_NULL)
        describe(comm, like, parent_group, tag);
}

void group_forget(MPI_Comm comm)
{
    wrap_lock();
    struct group **entry = map_find(&groups, &comm, sizeof(MPI_Comm));
    if (entry) {
        group_release(*entry);
        map_remove(&groups, entry);
    }
    wrap_unlock();
}
