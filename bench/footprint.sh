#!/bin/bash
# Start-up, memory, and the delay from an event to the screen.
. bench/support.bash

for _ in $(seq 21); do
    start=$(now)
    traced true
    calculate "($(now) - $start) * 1000" >>starts
done
report "grm run -- true" ms "$(median starts)" "the limit" 100 "< 1"

# The peaks of grm, rgmad and the local monitor added up. The last includes the ranks' rings.
peak_memory() {
    grm run -o t.grm -- mpirun --oversubscribe -np 4 "$BUILD/examples/ring" $(($1 / 28)) >/dev/null 2>err &
    local job=$! pid
    while [[ -e /proc/$job ]]; do
        for pid in $job $(pgrep -P $job 'rgmad|grm-mon'); do
            grep -sH VmHWM "/proc/$pid/status" || true
        done
        sleep 0.05
    done | awk '{ peak[$1] = $2 } END { for (pid in peak) sum += peak[pid]; print sum / 1024 }'
    wait $job
    grep -q ' 0 lost, 0 unmatched' err
}

peak_memory 10000000 >small
peak_memory 500000000 >large
report "Memory, 4 ranks, 10 million events" MB "$(<small)" "the limit" 200 "< 1"
report "Memory, 4 ranks, 500 million events" MB "$(<large)" "at 10 million" "$(<small)" "<= 1.1"

node "$SOURCE/bench/screen_delay.js" >delays
report "From an event to the screen, median" ms "$(median delays)" "the limit" 250 "< 1"
report "From an event to the screen, worst" ms "$(sort -g delays | tail -n 1)" "the limit" 250 "< 1"
