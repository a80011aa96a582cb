#!/bin/bash
# What tracing adds to an MPI call, and the size of a trace, beside EZTrace.
. bench/support.bash

for mpi in openmpi mpich; do
    "mpifort.$mpi" -O2 -g -c "$SOURCE/bench/jobs/ping_pong.f90"
    "mpicc.$mpi" -O2 -g -D_GNU_SOURCE -c "$SOURCE/bench/jobs/mpi_calls.c"
    "mpifort.$mpi" mpi_calls.o ping_pong.o -o "calls.$mpi"
done

# compare WORK MPI PATTERN
compare() {
    local run=("mpirun.$2" -np 2 -bind-to core) job=("./calls.$2" "$3" 2000000)
    rm -f ours theirs
    for _ in $(seq "${RUNS:-9}"); do
        traced "${run[@]}" "${job[@]}" >>ours
        "${run[@]}" eztrace -t "$2" "${job[@]}" 2>&1 | grep -E '^-?[0-9.]+$' >>theirs
        rm -rf ./*_trace
    done
    report "Added to a call: $1" ns "$(median ours)" EZTrace "$(median theirs)" "<= 1/3"
}

compare ping-pong openmpi ping_pong
compare "ping-pong, MPICH" mpich ping_pong
compare "ping-pong, Fortran" openmpi fortran
compare "Isend, Irecv, Waitall" openmpi one_request
compare "the same, 1,000 at once" openmpi many_requests
compare Allreduce openmpi allreduce

cp "$SOURCE/test/support/hpccinf.txt" .
traced mpirun --oversubscribe -np 4 hpcc
rows=$(grm sql --format csv t.grm "SELECT count(*) FROM Event" | tail -n 1)
mpirun --oversubscribe -np 4 eztrace -t openmpi hpcc >/dev/null 2>&1
events=$(otf2-print hpcc_trace/eztrace_log.otf2 2>/dev/null | grep -cE '^[A-Z_]+ +[0-9]+ +[0-9]+')
report "Bytes for each event of hpcc" bytes "$(calculate "$(stat -c %s t.grm) / $rows")" \
    EZTrace "$(calculate "$(cat hpcc_trace/*/*.evt | wc -c) / $events")" "<= 1/5"
