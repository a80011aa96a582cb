/* Every MPI call that is traced, described once. Define these, then include this file:
 *
 *   BLOCK(name, parameters)                     is only a block
 *   SEND(name, parameters)                      also sends `count` of `type` to `dest`
 *   PERSISTENT_SEND(name, parameters)           will send so at each MPI_Start
 *   COLLECTIVE(name, parameters, root, bytes)   `bytes` is this process's own share
 *   CONSTRUCTOR(name, parameters, parent, tag)  makes the communicator *newcomm
 *   CUSTOM(name, parameters)                    has a wrapper written by hand, traced_NAME()
 *
 * Those not defined fall back on CALL(name, parameters). parameters.h gives each parameter's type.
 * `bytes` must never look at an argument that MPI says it ignores. */

#ifndef BLOCK
#define BLOCK CALL
#define SEND CALL
#define PERSISTENT_SEND CALL
#define COLLECTIVE(name, parameters, ...) CALL(name, parameters)
#define CONSTRUCTOR(name, parameters, ...) CALL(name, parameters)
#define CUSTOM CALL
#endif

#define COLLECTIVES(blocking, immediate, parameters, ...) \
    COLLECTIVE(blocking, parameters, __VA_ARGS__) \
    COLLECTIVE(immediate, (UNWRAP parameters, request), __VA_ARGS__)

/* clang-format off */
CUSTOM(Init, (argc, argv))
CUSTOM(Init_thread, (argc, argv, required, provided))
BLOCK(Finalize, ())
BLOCK(Abort, (comm, code))

SEND(Send, (sendbuf, count, type, dest, tag, comm))
SEND(Bsend, (sendbuf, count, type, dest, tag, comm))
SEND(Rsend, (sendbuf, count, type, dest, tag, comm))
SEND(Ssend, (sendbuf, count, type, dest, tag, comm))
SEND(Isend, (sendbuf, count, type, dest, tag, comm, request))
SEND(Ibsend, (sendbuf, count, type, dest, tag, comm, request))
SEND(Irsend, (sendbuf, count, type, dest, tag, comm, request))
SEND(Issend, (sendbuf, count, type, dest, tag, comm, request))
PERSISTENT_SEND(Send_init, (sendbuf, count, type, dest, tag, comm, request))
PERSISTENT_SEND(Bsend_init, (sendbuf, count, type, dest, tag, comm, request))
PERSISTENT_SEND(Rsend_init, (sendbuf, count, type, dest, tag, comm, request))
PERSISTENT_SEND(Ssend_init, (sendbuf, count, type, dest, tag, comm, request))
BLOCK(Buffer_detach, (recvbuf, size))

CUSTOM(Recv, (recvbuf, count, type, source, tag, comm, status))
CUSTOM(Irecv, (recvbuf, count, type, source, tag, comm, request))
CUSTOM(Recv_init, (recvbuf, count, type, source, tag, comm, request))
CUSTOM(Sendrecv, (sendbuf, sendcount, sendtype, dest, sendtag, recvbuf, recvcount, recvtype, source,
                  recvtag, comm, status))
CUSTOM(Sendrecv_replace, (recvbuf, count, type, dest, sendtag, source, recvtag, comm, status))
CUSTOM(Start, (request))
CUSTOM(Startall, (count, requests))

BLOCK(Probe, (source, tag, comm, status))
CUSTOM(Iprobe, (source, tag, comm, flag, status))
CUSTOM(Mprobe, (source, tag, comm, message, status))
CUSTOM(Improbe, (source, tag, comm, flag, message, status))
CUSTOM(Mrecv, (recvbuf, count, type, message, status))
CUSTOM(Imrecv, (recvbuf, count, type, message, request))

CUSTOM(Wait, (request, status))
CUSTOM(Waitall, (count, requests, statuses))
CUSTOM(Waitany, (count, requests, which, status))
CUSTOM(Waitsome, (count, requests, outcount, indices, statuses))
CUSTOM(Test, (request, flag, status))
CUSTOM(Testall, (count, requests, flag, statuses))
CUSTOM(Testany, (count, requests, which, flag, status))
CUSTOM(Testsome, (count, requests, outcount, indices, statuses))
CUSTOM(Request_free, (request))
BLOCK(Cancel, (request))

COLLECTIVES(Barrier, Ibarrier, (comm), NO_ROOT, 0)
COLLECTIVES(Bcast, Ibcast, (recvbuf, count, type, root, comm), root, size_of(count, type))
COLLECTIVES(Reduce, Ireduce, (sendbuf, recvbuf, count, type, op, root, comm), root,
            size_of(count, type))
COLLECTIVES(Allreduce, Iallreduce, (sendbuf, recvbuf, count, type, op, comm), NO_ROOT,
            size_of(count, type))
COLLECTIVES(Scan, Iscan, (sendbuf, recvbuf, count, type, op, comm), NO_ROOT, size_of(count, type))
COLLECTIVES(Exscan, Iexscan, (sendbuf, recvbuf, count, type, op, comm), NO_ROOT,
            size_of(count, type))
COLLECTIVES(Reduce_scatter, Ireduce_scatter, (sendbuf, recvbuf, recvcounts, type, op, comm), NO_ROOT,
            size_of(recvcounts[group->rank], type))
COLLECTIVES(Reduce_scatter_block, Ireduce_scatter_block, (sendbuf, recvbuf, count, type, op, comm),
            NO_ROOT, size_of(count, type))
COLLECTIVES(Gather, Igather,
            (sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root, comm), root,
            sendbuf == MPI_IN_PLACE ? size_of(recvcount, recvtype) : size_of(sendcount, sendtype))
COLLECTIVES(Gatherv, Igatherv,
            (sendbuf, sendcount, sendtype, recvbuf, recvcounts, recvoffsets, recvtype, root, comm), root,
            sendbuf == MPI_IN_PLACE ? size_of(recvcounts[group->rank], recvtype)
                                    : size_of(sendcount, sendtype))
COLLECTIVES(Scatter, Iscatter,
            (sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root, comm), root,
            recvbuf == MPI_IN_PLACE ? size_of(sendcount, sendtype) : size_of(recvcount, recvtype))
COLLECTIVES(Scatterv, Iscatterv,
            (sendbuf, sendcounts, sendoffsets, sendtype, recvbuf, recvcount, recvtype, root, comm), root,
            recvbuf == MPI_IN_PLACE ? size_of(sendcounts[group->rank], sendtype)
                                    : size_of(recvcount, recvtype))
COLLECTIVES(Allgather, Iallgather,
            (sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm), NO_ROOT,
            sendbuf == MPI_IN_PLACE ? size_of(recvcount, recvtype) : size_of(sendcount, sendtype))
COLLECTIVES(Allgatherv, Iallgatherv,
            (sendbuf, sendcount, sendtype, recvbuf, recvcounts, recvoffsets, recvtype, comm), NO_ROOT,
            sendbuf == MPI_IN_PLACE ? size_of(recvcounts[group->rank], recvtype)
                                    : size_of(sendcount, sendtype))
COLLECTIVES(Alltoall, Ialltoall,
            (sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm), NO_ROOT,
            group->peer_count * (sendbuf == MPI_IN_PLACE ? size_of(recvcount, recvtype)
                                                         : size_of(sendcount, sendtype)))
COLLECTIVES(Alltoallv, Ialltoallv,
            (sendbuf, sendcounts, sendoffsets, sendtype, recvbuf, recvcounts, recvoffsets, recvtype,
             comm), NO_ROOT,
            sendbuf == MPI_IN_PLACE ? size_of_all(group, recvcounts, &recvtype, 0)
                                    : size_of_all(group, sendcounts, &sendtype, 0))
COLLECTIVES(Alltoallw, Ialltoallw,
            (sendbuf, sendcounts, sendoffsets, sendtypes, recvbuf, recvcounts, recvoffsets, recvtypes,
             comm), NO_ROOT,
            sendbuf == MPI_IN_PLACE ? size_of_all(group, recvcounts, recvtypes, 1)
                                    : size_of_all(group, sendcounts, sendtypes, 1))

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
/* clang-format on */

#undef CALL
#undef BLOCK
#undef SEND
#undef PERSISTENT_SEND
#undef COLLECTIVE
#undef COLLECTIVES
#undef CONSTRUCTOR
#undef CUSTOM
