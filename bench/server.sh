#!/bin/bash
# rgmad and librgma: inserts, the delay to a consumer, a crowd of clients, and start-up.
# shellcheck disable=SC2119 # serve needs no options here
. bench/support.bash
. "$SOURCE/test/support/pki.bash"

SOCKET=unix:$PWD/data/rgmad.sock

stop() {
    kill "$server"
    wait "$server"
}

# memory FIELD: the server's, in MB.
memory() {
    awk -v field="$1:" '$1 == field { print $2 / 1024 }' "/proc/$server/status"
}

# race WORK PEER TARGET ROWS OURS THEIRS: two commands that print seconds; reports rows a second.
race() {
    rm -f ours theirs
    for _ in 1 2 3 4 5; do
        eval "$5" >>ours
        eval "$6" >>theirs
    done
    report "$1" k/s "$(calculate "$4 / $(median ours) / 1000")" \
        "$2" "$(calculate "$4 / $(median theirs) / 1000")" "$3"
}

percentile_99() {
    sort -g "$1" | awk '{ value[NR] = $1 } END { print value[int(NR * 0.99)] }'
}

PATH=$PROGRAMS:$PATH
make_pki
for _ in $(seq 11); do
    rm -rf data
    start=$(now)
    exec {log}< <(exec rgmad --data data --listen localhost:0 --cert pki/host.crt \
        --key pki/host.key --ca-dir pki/trusted 2>&1)
    server=$!
    while read -r -u $log line && [[ $line != *https://* ]]; do :; done
    calculate "($(now) - $start) * 1000" >>starts
    memory RssAnon >>idle
    stop
done
report "Start, with HTTPS and a new folder" ms "$(median starts)" "the limit" 50 "< 1"
report "Idle private memory" MB "$(median idle)" "the limit" 8 "< 1"

serve
race "Single INSERTs over TLS" "libmicrohttpd echo" ">= 0.667" 20000 \
    "text_inserts rgma 20000 1" "tls_echo 20000 pki/host.pem pki/ca.crt"

export RGMA_URL=$SOCKET
for batch in 100 1000; do
    race "Text INSERTs, $batch a call" "SQLite in memory" ">= 2" 500000 \
        "text_inserts rgma 500000 $batch" "text_inserts sqlite 500000 $batch"
done
for batch in 1000 10000; do
    race "Typed rows, $batch a call" "DuckDB's appender" ">= 2" 10000000 \
        "typed_rows rgma 10000000 $batch" "typed_rows duckdb 10000000 $batch"
done

redis-server --port 0 --unixsocket "$PWD/redis.sock" --save '' >/dev/null &
wait_until test -S redis.sock
for _ in 1 2 3 4 5; do
    delay 1000 >>our_delays
    delay 1000 redis.sock >>their_delays
done
for measure in median percentile_99; do
    report "Insert to waiting consumer, ${measure/_/ }" us "$($measure our_delays)" \
        "Redis Streams" "$($measure their_delays)" "<= 1"
done

nats-server --addr 127.0.0.1 --port 14222 2>nats.log &
wait_until grep -q "Server is ready" nats.log
for batch in 1000 1; do
    rows=$((batch == 1 ? 10000 : 200000))
    race "To 100 consumers, $batch rows a call" NATS ">= 2" $((100 * rows)) \
        "fan_out $rows $batch" "fan_out $rows $batch nats://127.0.0.1:14222"
done

stop
serve
start=$(now)
crowd
report "10,000 producers and 1,000 consumers, TLS" MB "$(memory VmHWM)" "the limit" 500 "< 1"
echo "  They were made, and sent and received 5 rounds, in $(calculate "$(now) - $start") s"
