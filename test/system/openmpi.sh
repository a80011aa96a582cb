#!/bin/bash
MPI=openmpi
. test/support/any_mpi.bash

test_hpcc_agrees_with_open_mpis_own_count() {
    mpirun -np 2 --mca pml_monitoring_enable 2 "$EXAMPLES/ring" 1 ||
        skip "this Open MPI cannot count messages, even untraced"
    cp "$SOURCE/test/support/hpccinf.txt" .
    # With its default all-to-all, Open MPI counts the collective's messages as the program's.
    trace mpirun -np 4 --mca pml_monitoring_enable 2 --mca pml_monitoring_enable_output 3 \
        --mca pml_monitoring_filename counts --mca coll_tuned_use_dynamic_rules 1 \
        --mca coll_tuned_alltoall_algorithm 2 hpcc
    holds hpccoutf.txt '^Success=1$'
    holds err '^grm: 4 processes, [0-9]+ events, 0 lost, 0 unmatched$'
    same "$(ask "SELECT count(*) FROM Message WHERE ReceiveNs >= SendNs IS NOT TRUE")" 0
    same "$(ask "SELECT count(*) > 10000 FROM Message")" 1
    same "$(ask "SELECT Sender, Receiver, sum(Bytes), count(*) FROM Message GROUP BY 1, 2")" \
        "$(awk '$1 == "E" { print $2 "," $3 "," $4 "," $6 }' counts.*.prof | sort | paste -sd ' ')"
}

test_the_ring_example() {
    trace mpirun -np 4 "$EXAMPLES/ring" 50
    same "$(<out)" "The token made 200 hops in 50 laps."
    same "$(ask "SELECT Sender, Receiver, count(*), sum(Bytes) FROM Message GROUP BY 1, 2")" \
        "0,1,50,400 1,2,50,400 2,3,50,400 3,0,50,400"
    same "$(ask "SELECT Rank, Program, Status, Host = '$HOSTNAME' FROM Process ORDER BY 1")" \
        "0,ring,exited,1 1,ring,exited,1 2,ring,exited,1 3,ring,exited,1"
    same "$(ask "SELECT count(*) FROM Event WHERE Rank IS NULL")" 0
    same "$(ask "SELECT Command LIKE 'mpirun -np 4 %', ExitStatus FROM Job")" 1,0
    same "$(ask "SELECT count(*), count(Name) FROM State")" 4,0
    same "$(ask "SELECT Host, OffsetNs FROM Clock")" "$HOSTNAME,0"
}

test_the_demo_finds_the_slow_rank() {
    cd "$SOURCE"
    "$SOURCE/examples/demo" "$BUILD" >"$OLDPWD/out" 2>&1
    cd "$OLDPWD"
    holds out '^\| relax +\| 800 '
    cp "$BUILD/demo.grm" t.grm
    same "$(ask "SELECT Rank FROM Block WHERE Name = 'relax' GROUP BY 1
                 ORDER BY sum(SelfNs) DESC LIMIT 1")" 2
}

test_a_job_with_an_untraced_rank_runs_and_counts_what_is_unmatched() {
    trace mpirun -np 1 "$EXAMPLES/ring" 4 : -np 1 env -u LD_PRELOAD "$EXAMPLES/ring" 4
    holds err '1 processes, [0-9]+ events, 0 lost, 8 unmatched'
}

test_files_through_romio_have_nothing_inside_either() {
    OMPI_MCA_io=^ompio test_one_sided_calls_and_files_have_their_bytes_and_nothing_inside
}

test_python() {
    trace_whole 2 /usr/bin/python3 -c '
from mpi4py import MPI
world = MPI.COMM_WORLD
world.Sendrecv(b"abc", 1 - world.rank, 4, bytearray(9))
print(world.send("hello", 1) if world.rank == 0 else world.recv())
world.Barrier()'
    holds out hello
    same "$(ask "SELECT Sender, Tag, Bytes = 3 FROM Message ORDER BY 1, 2")" "0,0,0 0,4,1 1,4,1"
    same "$(ask "SELECT replace(substr(Name, 5), '_c', '') FROM Block WHERE Rank = 1
                 AND Name NOT LIKE 'MPI_Comm%' ORDER BY StartNs")" \
        "Init_thread Sendrecv Mprobe Mrecv Barrier Finalize"
}

test_lammps_gives_its_untraced_results() {
    results() { awk '/^ *Step/, /^Loop/' out | grep -v Loop; }
    mpirun -np 2 lmp -in "$SOURCE/test/jobs/melt.lammps" >out
    results >untraced
    trace_whole 2 lmp -in "$SOURCE/test/jobs/melt.lammps"
    holds untraced '^ +100 '
    same "$(results)" "$(<untraced)"
    same "$(ask "SELECT count(*) > 0 FROM Block WHERE Site LIKE 'LAMMPS_NS::CommBrick::%'")" 1
}

test_a_program_finds_no_call_that_its_mpi_lacks() {
    mpicc.openmpi -x c - -o job <<'END'
#include <mpi.h>
#include <stdio.h>
extern char large_send __asm__("MPI_Send_c") __attribute__((weak));
int main(void) { MPI_Init(0, 0); printf("%d", !&large_send); return MPI_Finalize(); }
END
    trace_whole 1 ./job
    same "$(<out)" "$(./job)"
}

test_an_mpi_without_wrappers_runs_untraced() {
    echo 'int PMPI_Init(void) { return 7; } int MPI_Init(void) { return 7; }' >other.c
    echo 'int MPI_Init(void); int main(void) { return MPI_Init() + MPI_Init(); }' >job.c
    cc -shared -fPIC other.c -Wl,-soname,libmpi.so.99 -o libmpi.so.99
    cc job.c ./libmpi.so.99 -Wl,-rpath,"$PWD" -o job
    exits 14 grm run -o t.grm -- ./job
    same "$(grep -c 'no wrappers for libmpi.so.99; build them with "make' err)" 1
    exits 1 grm doctor mpirun -np 2 ./job
    holds out 'NO +MPI is not traced: there are no wrappers for libmpi.so.99'
}

run_tests
