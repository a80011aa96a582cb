subroutine fortran_ping_pong(rank) bind(c)
    use mpi
    integer, value :: rank
    integer :: ball(2), error

    if (rank == 0) call MPI_Send(ball, 2, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
    call MPI_Recv(ball, 2, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    if (rank == 1) call MPI_Send(ball, 2, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, error)
end subroutine
