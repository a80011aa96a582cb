/* Every MPI call that is traced, described once. wrappers.c says what each kind of call records.
 * Define all the kinds, or else CALL(name, parameters) for them all, and then include this file.
 *
 * parameters.h gives each parameter's type. An expression for bytes is this process's own share,
 * and must never look at an argument that MPI says it ignores. */

#ifdef CALL
#define BLOCK(name, parameters, ...) CALL(name, parameters)
#define POLL(name, parameters, ...) CALL(name, parameters)
#define MOVE(name, parameters, ...) CALL(name, parameters)
#define SEND(name, parameters, ...) CALL(name, parameters)
#define POSTED_SEND(name, parameters, ...) CALL(name, parameters)
#define PERSISTENT_SEND(name, parameters, ...) CALL(name, parameters)
#define RECEIVE(name, parameters, ...) CALL(name, parameters)
#define POST(name, parameters, ...) CALL(name, parameters)
#define PERSISTENT_RECEIVE(name, parameters, ...) CALL(name, parameters)
#define MATCHED_RECEIVE(name, parameters, ...) CALL(name, parameters)
#define MATCHED_POST(name, parameters, ...) CALL(name, parameters)
#define EXCHANGE(name, parameters, ...) CALL(name, parameters)
#define POSTED_EXCHANGE(name, parameters, ...) CALL(name, parameters)
#define COLLECTIVE(name, parameters, ...) CALL(name, parameters)
#define CONSTRUCTOR(name, parameters, ...) CALL(name, parameters)
#define CUSTOM(name, parameters, ...) CALL(name, parameters)
#endif

/* The preload knows no MPI, and has every call. */
#if !defined(MPI_VERSION) || MPI_VERSION >= 4
#define HAS_MPI_4 1
#define PERSISTENT_COLLECTIVE(name, parameters) BLOCK(name, (UNWRAP parameters, info, request))
#else
#define HAS_MPI_4 0
#define PERSISTENT_COLLECTIVE(name, parameters)
#endif

#define SIZED_COLLECTIVES(blocking, immediate, parameters, ...) \
    COLLECTIVE(SIZED(blocking), parameters, __VA_ARGS__) \
    COLLECTIVE(SIZED(immediate), (UNWRAP parameters, request), __VA_ARGS__) \
    PERSISTENT_COLLECTIVE(SIZED(blocking##_init), parameters)

#define SIZED(name) name
#define COUNT_TYPE int
#define OFFSET_TYPE int
#include "grm/mpi/sized_calls.h"

#if HAS_MPI_4
#define SIZED(name) name##_c
#define COUNT_TYPE MPI_Count
#define OFFSET_TYPE MPI_Aint
#include "grm/mpi/sized_calls.h"
#endif

#define COUNT_TYPE int

/* clang-format off */
CUSTOM(Init, (argc, argv))
CUSTOM(Init_thread, (argc, argv, required, provided))
BLOCK(Finalize, ())
BLOCK(Abort, (comm, code))

CUSTOM(Start, (request))
CUSTOM(Startall, (count, requests))
CUSTOM(Probe, (source, tag, comm, status))
POLL(Iprobe, (source, tag, comm, flag, status))
CUSTOM(Mprobe, (source, tag, comm, message, status))
CUSTOM(Improbe, (source, tag, comm, flag, message, status))

CUSTOM(Wait, (request, status))
CUSTOM(Waitall, (count, requests, statuses))
CUSTOM(Waitany, (count, requests, which, status))
CUSTOM(Waitsome, (count, requests, outcount, indices, statuses))
CUSTOM(Test, (request, flag, status))
CUSTOM(Testall, (count, requests, flag, statuses))
CUSTOM(Testany, (count, requests, which, flag, status))
CUSTOM(Testsome, (count, requests, outcount, indices, statuses))
CUSTOM(Request_free, (request))
CUSTOM(Cancel, (request))
POLL(Request_get_status, (handle, flag, status))

COLLECTIVE(Barrier, (comm), NO_ROOT, 0)
COLLECTIVE(Ibarrier, (comm, request), NO_ROOT, 0)
PERSISTENT_COLLECTIVE(Barrier_init, (comm))

CONSTRUCTOR(Comm_dup, (comm, newcomm), comm, 0)
CONSTRUCTOR(Comm_dup_with_info, (comm, info, newcomm), comm, 0)
CONSTRUCTOR(Comm_create, (comm, members, newcomm), comm, 0)
CONSTRUCTOR(Comm_create_group, (comm, members, tag, newcomm), comm, tag + 1)
CONSTRUCTOR(Comm_split, (comm, color, key, newcomm), comm, 0)
CONSTRUCTOR(Comm_split_type, (comm, color, key, info, newcomm), comm, 0)
CONSTRUCTOR(Cart_create, (comm, count, dimensions, periods, reorder, newcomm), comm, 0)
CONSTRUCTOR(Cart_sub, (comm, dimensions, newcomm), comm, 0)
CONSTRUCTOR(Graph_create, (comm, count, degrees, destinations, reorder, newcomm), comm, 0)
CONSTRUCTOR(Dist_graph_create,
            (comm, count, sources, degrees, destinations, weights, info, reorder, newcomm), comm, 0)
CONSTRUCTOR(Dist_graph_create_adjacent,
            (comm, recvcount, sources, weights, sendcount, destinations, sendweights, info, reorder,
             newcomm), comm, 0)
/* The two sides have different parents, and share only the world. */
CONSTRUCTOR(Intercomm_create, (comm, root, bridge, dest, tag, newcomm), MPI_COMM_WORLD, tag + 1)
CONSTRUCTOR(Intercomm_merge, (comm, key, newcomm), comm, 0)
CUSTOM(Comm_idup, (comm, newcomm, request))
CUSTOM(Comm_free, (oldcomm))
CUSTOM(Comm_disconnect, (oldcomm))
BLOCK(Comm_spawn, (name, arguments, count, info, root, comm, newcomm, indices))
BLOCK(Comm_accept, (name, info, root, comm, newcomm))
BLOCK(Comm_connect, (name, info, root, comm, newcomm))
#if HAS_MPI_4
CUSTOM(Comm_idup_with_info, (comm, info, newcomm, request))
BLOCK(Pready, (code, handle))
POLL(Parrived, (handle, code, flag))
#endif

MOVE(Fetch_and_op, (sendbuf, recvbuf, type, dest, place, op, window), size_of(1, type))
MOVE(Compare_and_swap, (sendbuf, expected, recvbuf, type, dest, place, window), size_of(1, type))
BLOCK(Win_create_dynamic, (info, comm, newwindow))
BLOCK(Win_free, (newwindow))
BLOCK(Win_fence, (code, window))
BLOCK(Win_start, (members, code, window))
BLOCK(Win_complete, (window))
BLOCK(Win_post, (members, code, window))
BLOCK(Win_wait, (window))
POLL(Win_test, (window, flag))
BLOCK(Win_lock, (key, dest, code, window))
BLOCK(Win_unlock, (dest, window))
BLOCK(Win_lock_all, (code, window))
BLOCK(Win_unlock_all, (window))
BLOCK(Win_flush, (dest, window))
BLOCK(Win_flush_all, (window))
BLOCK(Win_flush_local, (dest, window))
BLOCK(Win_flush_local_all, (window))

BLOCK(File_open, (comm, name, code, info, newfile))
BLOCK(File_close, (newfile))
BLOCK(File_delete, (name, info))
BLOCK(File_sync, (file))
BLOCK(File_set_size, (file, offset))
BLOCK(File_preallocate, (file, offset))
BLOCK(File_set_view, (file, offset, type, recvtype, name, info))
BLOCK(File_set_info, (file, info))
BLOCK(File_set_atomicity, (file, code))
BLOCK(File_seek_shared, (file, offset, code))
BLOCK(File_read_all_end, (file, recvbuf, status))
BLOCK(File_read_ordered_end, (file, recvbuf, status))
BLOCK(File_read_at_all_end, (file, recvbuf, status))
BLOCK(File_write_all_end, (file, sendbuf, status))
BLOCK(File_write_ordered_end, (file, sendbuf, status))
BLOCK(File_write_at_all_end, (file, sendbuf, status))
/* clang-format on */
