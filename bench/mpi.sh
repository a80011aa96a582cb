#!/bin/bash
# What tracing adds to an MPI call, and the size of a trace, beside EZTrace.
. bench/support.bash

rounds=500000
for _ in $(seq 21); do
    traced mpirun -np 2 "$PROGRAMS/ping_pong" $rounds >>ours
    mpirun -np 2 eztrace -t openmpi "$PROGRAMS/ping_pong" $rounds 2>&1 | grep -E '^-?[0-9.]+$' >>theirs
    rm -rf ./*_trace
done
report "Added to an MPI call, 8-byte ping-pong" ns "$(median ours)" EZTrace "$(median theirs)" "<= 1/3"

cp "$SOURCE/test/support/hpccinf.txt" .
traced mpirun --oversubscribe -np 4 hpcc
rows=$(grm sql --format csv t.grm "SELECT count(*) FROM Event" | tail -n 1)
mpirun --oversubscribe -np 4 eztrace -t openmpi hpcc >/dev/null 2>&1
events=$(otf2-print hpcc_trace/eztrace_log.otf2 2>/dev/null | grep -cE '^[A-Z_]+ +[0-9]+ +[0-9]+')
report "Bytes for each event of hpcc" bytes "$(calculate "$(stat -c %s t.grm) / $rows")" \
    EZTrace "$(calculate "$(cat hpcc_trace/*/*.evt | wc -c) / $events")" "<= 1/5"
