#!/bin/bash
MPI=mpich
. test/support/any_mpi.bash

test_large_counts_and_isendrecv() {
    trace_mpi 2 version_4
    same "$(ask "SELECT Tag, Bytes, count(*) FROM Message GROUP BY 1, 2")" "1,12,2 2,5,2"
    same "$(ask "SELECT DISTINCT Name, Bytes FROM Collective")" MPI_Alltoallv_c,16
}

test_netpipe_finds_its_data_intact() {
    trace_whole 2 NPmpich2 -i -n 5 -u 100000
    same "$(cat out err | grep -c 'Integrity check passed')" "$(wc -l <np.out)"
    same "$(ask "SELECT max(Bytes) > 60000 FROM Message")" 1
}

test_both_mpis_in_one_job() {
    trace sh -c "mpirun.mpich -np 2 '$JOBS/mpi' callback && mpirun.openmpi -np 2 '$EXAMPLES/ring' 3"
    same "$(ask "SELECT count(*), count(ReceiveNs) FROM Message GROUP BY World ORDER BY 1")" "2,2 6,6"
}

run_tests
