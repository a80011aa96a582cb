#!/bin/bash
# Producers, consumers and jobs come and go for $SOAK_SECONDS, and nothing that stays may grow.
# The samples are left in $BUILD/soak.txt.
. test/support/shell.bash
. test/support/one_server.bash

LENGTH=${SOAK_SECONDS:-1800} SAMPLES=60

until_stop() {
    while [[ ! -e stop ]]; do
        "$@"
        sleep 1
    done
}

abandon_a_client() {
    timeout -s KILL "0.$((RANDOM % 9 + 1))" "$PROGRAMS/clients" pass_by || [[ $? == 137 || -e stop ]]
}

# A server keeps a job for a day, so this does what the day's end would.
forget_jobs() {
    rgma dump grm >tables
    sed -n 's/^CREATE TABLE \(\w*\).*/drop table \1/p' tables | cat - tables | rgma grm >/dev/null
}

run_a_grid_job() {
    local name=job$SECONDS
    grm watch -o grid.grm $name 2>watch.err &
    grm exec --job $name -- "$PROGRAMS/by_hand" flood 5000
    wait $!
    holds watch.err '1 processes, [0-9]+ events, 0 lost'
    ((++job_count % 10)) || forget_jobs
}

# sample NAME PID: its nameless files count as disk.
sample() {
    local nameless
    nameless=$(find "/proc/$2/fd" -lname '*/.scratch-*' -exec stat -Lc %b {} + 2>/dev/null |
        awk '{ blocks += $1 } END { print int(blocks / 2) }') || true
    echo "$SECONDS $1 memory_kB $(awk '$1 == "RssAnon:" { print $2 }' "/proc/$2/status")"
    echo "$SECONDS $1 threads $(awk '$1 == "Threads:" { print $2 }' "/proc/$2/status")"
    echo "$SECONDS $1 descriptors $(find "/proc/$2/fd" -mindepth 1 2>/dev/null | wc -l)"
    [[ $1 != rgmad ]] || echo "$SECONDS $1 disk_kB $((nameless + $(du -sk data | cut -f1)))"
}

# median FILE SERIES FIRST LAST: of those samples.
median() {
    grep " $2 " "$1" | sed -n "$3,$4p" | sort -nk4 | awk '{ all[NR] = $4 } END { print all[int((NR + 1) / 2)] }'
}

# Compares the second quarter with the last. The first is for caches and stores to fill.
is_flat() {
    local series early late slack
    while read -r series; do
        early=$(median "$1" "$series" $((SAMPLES / 4 + 1)) $((SAMPLES / 2)))
        late=$(median "$1" "$series" $((SAMPLES * 3 / 4 + 1)) $SAMPLES)
        case $series in
        *memory*) slack=$((early / 10 + 2048)) ;;
        *disk*) slack=$((32 * 1024)) ;; # rows leave the disk a file of that size at a time
        *) slack=8 ;;
        esac
        ((late <= early + slack)) || fail "$series grew from $early to $late"
    done < <(cut -d' ' -f2,3 "$1" | sort -u)
}

test_memory_descriptors_and_disk_stay_flat() {
    local workers=() worker
    trap 'touch stop; stop_own_jobs' EXIT
    serve --memory 1 --termination-interval 10
    "$PROGRAMS/clients" come_and_go &
    client=$! workers+=($!)
    grm run -o t.grm --max-size 200M -- "$PROGRAMS/by_hand" echo 5000 \
        < <(until_stop echo flood) >/dev/null 2>err &
    job=$! workers+=($!)
    until_stop abandon_a_client 2>/dev/null &
    workers+=($!)
    until_stop run_a_grid_job &
    workers+=($!)
    for _ in $(seq $SAMPLES); do
        sleep "$((LENGTH * 1000 / SAMPLES))e-3"
        for worker in "${workers[@]}"; do kill -0 "$worker"; done
        sample rgmad "$server"
        sample client $client
        sample grm-run $job
        sample monitor "$(pgrep -P $job -x grm-monitor)"
        sample private-rgmad "$(pgrep -P $job -x rgmad)"
    done >"$BUILD/soak.txt"
    touch stop
    for worker in "${workers[@]}"; do wait "$worker"; done
    kill "$server"
    wait "$server"
    holds err ' 0 lost'
    is_flat "$BUILD/soak.txt"
}

run_tests
