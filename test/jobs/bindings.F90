! The same calls through each of MPI's Fortran bindings. Define MPIF_H, USE_MPI or USE_MPI_F08.
program bindings
#if defined(USE_MPI_F08)
    use mpi_f08
    implicit none
    type(MPI_Request) :: requests(2)
    type(MPI_Comm) :: copy
    type(MPI_File) :: file
#else
#if defined(USE_MPI)
    use mpi
    implicit none
#else
    implicit none
    include 'mpif.h'
#endif
    integer :: requests(2), copy, file
#endif
    integer :: rank, error, out(3), in(3)

    out = 7
    call MPI_Init(error)
    call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
    call MPI_Comm_rank(copy, rank, error)
    call MPI_Irecv(in, 3, MPI_INTEGER, MPI_ANY_SOURCE, 5, copy, requests(1), error)
    call MPI_Isend(out, 2, MPI_INTEGER, 1 - rank, 5, copy, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    call MPI_Sendrecv(out, 1, MPI_INTEGER, 1 - rank, 6, in, 3, MPI_INTEGER, 1 - rank, 6, copy, MPI_STATUS_IGNORE, error)
    call MPI_Allreduce(MPI_IN_PLACE, in, 2, MPI_INTEGER, MPI_SUM, copy, error)
    call MPI_File_open(copy, 'a file', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file, error)
    call MPI_File_write_all(file, in, 2, MPI_INTEGER, MPI_STATUS_IGNORE, error)
    call MPI_File_close(file, error)
    call MPI_Finalize(error)
    if (rank == 0) print '(i0)', in(2)
end program
