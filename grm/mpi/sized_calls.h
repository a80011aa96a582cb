/* The calls that MPI 4 also has with large counts. calls.h includes this for each SIZED(). */

/* clang-format off */
SEND(SIZED(Send), (sendbuf, count, type, dest, tag, comm))
SEND(SIZED(Bsend), (sendbuf, count, type, dest, tag, comm))
SEND(SIZED(Rsend), (sendbuf, count, type, dest, tag, comm))
SEND(SIZED(Ssend), (sendbuf, count, type, dest, tag, comm))
POSTED_SEND(SIZED(Isend), (sendbuf, count, type, dest, tag, comm, request))
POSTED_SEND(SIZED(Ibsend), (sendbuf, count, type, dest, tag, comm, request))
POSTED_SEND(SIZED(Irsend), (sendbuf, count, type, dest, tag, comm, request))
POSTED_SEND(SIZED(Issend), (sendbuf, count, type, dest, tag, comm, request))
PERSISTENT_SEND(SIZED(Send_init), (sendbuf, count, type, dest, tag, comm, request))
PERSISTENT_SEND(SIZED(Bsend_init), (sendbuf, count, type, dest, tag, comm, request))
PERSISTENT_SEND(SIZED(Rsend_init), (sendbuf, count, type, dest, tag, comm, request))
PERSISTENT_SEND(SIZED(Ssend_init), (sendbuf, count, type, dest, tag, comm, request))
BLOCK(SIZED(Buffer_detach), (recvbuf, size))

RECEIVE(SIZED(Recv), (recvbuf, count, type, source, tag, comm, status))
POST(SIZED(Irecv), (recvbuf, count, type, source, tag, comm, request))
PERSISTENT_RECEIVE(SIZED(Recv_init), (recvbuf, count, type, source, tag, comm, request))
MATCHED_RECEIVE(SIZED(Mrecv), (recvbuf, count, type, message, status))
MATCHED_POST(SIZED(Imrecv), (recvbuf, count, type, message, request))
EXCHANGE(SIZED(Sendrecv), (sendbuf, count, type, dest, sendtag, recvbuf, recvcount, recvtype, source,
                           recvtag, comm, status))
EXCHANGE(SIZED(Sendrecv_replace), (recvbuf, count, type, dest, sendtag, source, recvtag, comm, status))
#if HAS_MPI_4
POSTED_EXCHANGE(SIZED(Isendrecv), (sendbuf, count, type, dest, sendtag, recvbuf, recvcount, recvtype,
                                   source, recvtag, comm, request))
POSTED_EXCHANGE(SIZED(Isendrecv_replace),
                (recvbuf, count, type, dest, sendtag, source, recvtag, comm, request))
#endif

SIZED_COLLECTIVES(Bcast, Ibcast, (recvbuf, count, type, root, comm), root, size_of(count, type))
SIZED_COLLECTIVES(Reduce, Ireduce, (sendbuf, recvbuf, count, type, op, root, comm), root,
            size_of(count, type))
SIZED_COLLECTIVES(Allreduce, Iallreduce, (sendbuf, recvbuf, count, type, op, comm), NO_ROOT,
            size_of(count, type))
SIZED_COLLECTIVES(Scan, Iscan, (sendbuf, recvbuf, count, type, op, comm), NO_ROOT, size_of(count, type))
SIZED_COLLECTIVES(Exscan, Iexscan, (sendbuf, recvbuf, count, type, op, comm), NO_ROOT,
            size_of(count, type))
SIZED_COLLECTIVES(Reduce_scatter, Ireduce_scatter, (sendbuf, recvbuf, recvcounts, type, op, comm), NO_ROOT,
            size_of(recvcounts[group->rank], type))
SIZED_COLLECTIVES(Reduce_scatter_block, Ireduce_scatter_block, (sendbuf, recvbuf, count, type, op, comm),
            NO_ROOT, size_of(count, type))
SIZED_COLLECTIVES(Gather, Igather,
            (sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root, comm), root,
            sendbuf == MPI_IN_PLACE ? size_of(recvcount, recvtype) : size_of(sendcount, sendtype))
SIZED_COLLECTIVES(Gatherv, Igatherv,
            (sendbuf, sendcount, sendtype, recvbuf, recvcounts, recvoffsets, recvtype, root, comm), root,
            sendbuf == MPI_IN_PLACE ? size_of(recvcounts[group->rank], recvtype)
                                    : size_of(sendcount, sendtype))
SIZED_COLLECTIVES(Scatter, Iscatter,
            (sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root, comm), root,
            recvbuf == MPI_IN_PLACE ? size_of(sendcount, sendtype) : size_of(recvcount, recvtype))
SIZED_COLLECTIVES(Scatterv, Iscatterv,
            (sendbuf, sendcounts, sendoffsets, sendtype, recvbuf, recvcount, recvtype, root, comm), root,
            recvbuf == MPI_IN_PLACE ? size_of(sendcounts[group->rank], sendtype)
                                    : size_of(recvcount, recvtype))
SIZED_COLLECTIVES(Allgather, Iallgather,
            (sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm), NO_ROOT,
            sendbuf == MPI_IN_PLACE ? size_of(recvcount, recvtype) : size_of(sendcount, sendtype))
SIZED_COLLECTIVES(Allgatherv, Iallgatherv,
            (sendbuf, sendcount, sendtype, recvbuf, recvcounts, recvoffsets, recvtype, comm), NO_ROOT,
            sendbuf == MPI_IN_PLACE ? size_of(recvcounts[group->rank], recvtype)
                                    : size_of(sendcount, sendtype))
SIZED_COLLECTIVES(Alltoall, Ialltoall,
            (sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm), NO_ROOT,
            group->peer_count * (sendbuf == MPI_IN_PLACE ? size_of(recvcount, recvtype)
                                                         : size_of(sendcount, sendtype)))
SIZED_COLLECTIVES(Alltoallv, Ialltoallv,
            (sendbuf, sendcounts, sendoffsets, sendtype, recvbuf, recvcounts, recvoffsets, recvtype,
             comm), NO_ROOT,
            sendbuf == MPI_IN_PLACE ? size_of_all(group->peer_count, recvcounts, &recvtype, 0)
                                    : size_of_all(group->peer_count, sendcounts, &sendtype, 0))
SIZED_COLLECTIVES(Alltoallw, Ialltoallw,
            (sendbuf, sendcounts, sendoffsets, sendtypes, recvbuf, recvcounts, recvoffsets, recvtypes,
             comm), NO_ROOT,
            sendbuf == MPI_IN_PLACE ? size_of_all(group->peer_count, recvcounts, recvtypes, 1)
                                    : size_of_all(group->peer_count, sendcounts, sendtypes, 1))
SIZED_COLLECTIVES(Neighbor_allgather, Ineighbor_allgather,
            (sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm), NO_ROOT,
            size_of(sendcount, sendtype))
SIZED_COLLECTIVES(Neighbor_allgatherv, Ineighbor_allgatherv,
            (sendbuf, sendcount, sendtype, recvbuf, recvcounts, recvoffsets, recvtype, comm), NO_ROOT,
            size_of(sendcount, sendtype))
SIZED_COLLECTIVES(Neighbor_alltoall, Ineighbor_alltoall,
            (sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm), NO_ROOT,
            size_of((int64_t)sendcount * neighbours_of(comm), sendtype))
SIZED_COLLECTIVES(Neighbor_alltoallv, Ineighbor_alltoallv,
            (sendbuf, sendcounts, sendoffsets, sendtype, recvbuf, recvcounts, recvoffsets, recvtype,
             comm), NO_ROOT, size_of_all(neighbours_of(comm), sendcounts, &sendtype, 0))
SIZED_COLLECTIVES(Neighbor_alltoallw, Ineighbor_alltoallw,
            (sendbuf, sendcounts, sendplaces, sendtypes, recvbuf, recvcounts, recvplaces, recvtypes,
             comm), NO_ROOT, size_of_all(neighbours_of(comm), sendcounts, sendtypes, 1))

#define ONE_SIDED(blocking, immediate, parameters) \
    MOVE(SIZED(blocking), parameters, size_of(count, type)) \
    MOVE(SIZED(immediate), (UNWRAP parameters, request), size_of(count, type))
ONE_SIDED(Put, Rput, (sendbuf, sendcount, sendtype, dest, place, count, type, window))
ONE_SIDED(Get, Rget, (recvbuf, recvcount, recvtype, dest, place, count, type, window))
ONE_SIDED(Accumulate, Raccumulate, (sendbuf, sendcount, sendtype, dest, place, count, type, op, window))
ONE_SIDED(Get_accumulate, Rget_accumulate, (sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
                                            dest, place, count, type, op, window))
BLOCK(SIZED(Win_create), (recvbuf, place, unit, info, comm, newwindow))
BLOCK(SIZED(Win_allocate), (place, unit, info, comm, recvbuf, newwindow))
BLOCK(SIZED(Win_allocate_shared), (place, unit, info, comm, recvbuf, newwindow))

#define FILE_ACCESS(name, ...) MOVE(SIZED(File_##name), (file, __VA_ARGS__), size_of(count, type))
#define FILE_ACCESSES(verb, buffer) \
    FILE_ACCESS(verb, buffer, count, type, status) \
    FILE_ACCESS(verb##_all, buffer, count, type, status) \
    FILE_ACCESS(verb##_shared, buffer, count, type, status) \
    FILE_ACCESS(verb##_ordered, buffer, count, type, status) \
    FILE_ACCESS(verb##_at, offset, buffer, count, type, status) \
    FILE_ACCESS(verb##_at_all, offset, buffer, count, type, status) \
    FILE_ACCESS(i##verb, buffer, count, type, request) \
    FILE_ACCESS(i##verb##_all, buffer, count, type, request) \
    FILE_ACCESS(i##verb##_shared, buffer, count, type, request) \
    FILE_ACCESS(i##verb##_at, offset, buffer, count, type, request) \
    FILE_ACCESS(i##verb##_at_all, offset, buffer, count, type, request) \
    FILE_ACCESS(verb##_all_begin, buffer, count, type) \
    FILE_ACCESS(verb##_ordered_begin, buffer, count, type) \
    FILE_ACCESS(verb##_at_all_begin, offset, buffer, count, type)
FILE_ACCESSES(read, recvbuf)
FILE_ACCESSES(write, sendbuf)
/* clang-format on */

#undef SIZED
#undef COUNT_TYPE
#undef OFFSET_TYPE
