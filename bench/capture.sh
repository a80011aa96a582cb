#!/bin/bash
# Instrumented functions beside uftrace, first events, and a whole application.
. bench/support.bash

mpicc -O2 -g -finstrument-functions "$SOURCE/bench/jobs/capture.c" "-I$BUILD/include" \
    "-L$BUILD/lib" "-Wl,-rpath,$BUILD/lib" -lgrmtrace -o capture
for _ in $(seq 9); do
    grm run -o t.grm --include leaf -- ./capture calls >>ours 2>err
    grep -q ' 2000.... events, 0 lost' err
    uftrace record --no-libcall ./capture calls >>theirs
    traced ./capture calls >>dropped
    traced ./capture threads >>first_events
    traced mpirun -np 1 ./capture init >>traced_init
    mpirun -np 1 ./capture init >>plain_init
done
report "An instrumented call" ns "$(median ours)" uftrace "$(median theirs)" "<= 0.5"
echo "The same, once it is dropped: $(median dropped) ns"
report "A later thread's first event" us "$(calculate "$(median first_events) / 1e3")" limit 50 "< 1"
report "Added to MPI_Init" ms "$(calculate "($(median traced_init) - $(median plain_init)) / 1e6")" \
    limit 20 "< 1"

# Appends a command's wall time, and its CPU time with its children's, to NAME.wall and NAME.cpu.
measure() {
    local TIMEFORMAT='%R %U %S' wall user system
    { time "${@:2}" >/dev/null 2>err; } 2>"$1.time"
    read -r wall user system <"$1.time"
    echo "$wall" >>"$1.wall"
    calculate "$user + $system" >>"$1.cpu"
}

job=(mpirun -np 2 lmp -var side 16 -var steps 700 -in "$SOURCE/test/jobs/melt.lammps")
export -f measure calculate
for _ in $(seq "${RUNS:-7}"); do
    measure plain "${job[@]}"
    measure whole grm run -o t.grm -- bash -c 'measure job "$@"' - "${job[@]}"
    calculate "100 * ($(tail -n 1 whole.cpu) / $(tail -n 1 job.cpu) - 1)" >>share
done
report "LAMMPS on two ranks" s "$(median whole.wall)" untraced "$(median plain.wall)" "< 1.01"
echo "Its untraced runs took $(sort -g plain.wall | sed -n '1p; $p' | paste -sd -) s"
report "Our processes' share of its CPU time" % "$(median share)" limit 3 "< 1"
