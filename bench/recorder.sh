#!/bin/bash
# The cost of an event, and the rate to a live consumer, beside LTTng-UST.
. bench/support.bash

export LTTNG_HOME=$PWD LTTNG_UST_ALLOW_BLOCKING=1
session=grm-bench-$$
ports=(15342 15343 15344)

# Large buffers, and waiting when they are full, so that LTTng loses nothing either.
begin_session() {
    lttng -n -q create "$session" "$@"
    lttng -n -q enable-channel -s "$session" -u --subbuf-size 4M --num-subbuf 4 \
        --blocking-timeout inf events
    lttng -n -q enable-event -s "$session" -u -c events 'bench:*'
    lttng -n -q start "$session"
}

end_session() {
    lttng -n -q destroy "$session"
}

# Events a second, from the program's start until the consumer has the last one.
lttng_live() {
    begin_session --live=10000 --ctrl-url "tcp://127.0.0.1:${ports[0]}" \
        --data-url "tcp://127.0.0.1:${ports[1]}"
    babeltrace2 --retry-duration=1000 "net://127.0.0.1:${ports[2]}/host/$HOSTNAME/$session" \
        -i lttng-live -c sink.utils.counter -p step=+0 >count &
    local viewer=$! start
    sleep 0.5
    start=$(now)
    "$PROGRAMS/events_lttng" steady "$1" >/dev/null
    end_session
    wait "$viewer"
    grep -q "^ *$1 Event messages" count
    calculate "$1 / 1e6 / ($(now) - $start)"
}

grm_live() {
    rgmad --data data --history 64 2>/dev/null &
    local server=$! consumer start
    export RGMA_URL=unix:$PWD/data/rgmad.sock
    wait_until test -S data/rgmad.sock
    "$PROGRAMS/count_rows" "SELECT * FROM grm.Event WHERE Kind <> 'stall'" "$1" >ready &
    consumer=$!
    wait_until grep -q listening ready
    start=$(now)
    grm run -o t.grm --server "$RGMA_URL" -- "$PROGRAMS/events_grm" steady "$1" >/dev/null 2>err
    wait "$consumer"
    calculate "$1 / 1e6 / ($(now) - $start)"
    grep -q ' 0 lost' err
    kill "$server"
    wait "$server"
    rm ready
}

if ! lttng -n list >/dev/null 2>&1; then
    lttng-sessiond --no-kernel --quiet &
    wait_until lttng -n list
fi
lttng-relayd -o "$PWD/relayed" -C "tcp://127.0.0.1:${ports[0]}" -D "tcp://127.0.0.1:${ports[1]}" \
    -L "tcp://127.0.0.1:${ports[2]}" 2>/dev/null &

traced "$PROGRAMS/events_grm" burst >bursts
report "One event, in bursts" ns "$(median <(cut -d' ' -f1 bursts))" \
    "a counter read" "$(median <(cut -d' ' -f2 bursts))" "<= 1.3"

for _ in 1 2 3; do
    traced "$PROGRAMS/events_grm" steady 200000000 >>ours
    begin_session --output "$PWD/lttng"
    "$PROGRAMS/events_lttng" steady 30000000 >>theirs
    end_session
    grm_live 100000000 >>ours-live
    lttng_live 10000000 >>theirs-live
    rm -rf lttng relayed/*
done
report "One event, sustained" ns "$(median ours)" LTTng-UST "$(median theirs)" "<= 0.5"
report "Events to a live consumer and a file" M/s "$(median ours-live)" \
    "LTTng live" "$(median theirs-live)" ">= 10"
