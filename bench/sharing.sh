#!/bin/bash
# rgma-grid, beside GNU parallel and a queue in PostgreSQL.
. bench/support.bash
. "$SOURCE/test/support/postgres.bash"
export RGMA_URL=unix:$PWD/data/rgmad.sock XDG_CACHE_HOME=$PWD/cache PARALLEL_HOME=$PWD

# timed FILE COMMAND...: adds its seconds to the file.
timed() {
    local start=$EPOCHREALTIME
    "${@:2}"
    calculate "$EPOCHREALTIME - $start" >>"$1"
}

rgmad --data data 2>/dev/null &
wait_until test -S data/rgmad.sock
rgma-grid engine 2>engine.log &
rgma-grid space --data space queue 2>space.log &
wait_until grep -q offering engine.log
wait_until grep -q keeping space.log

cp /bin/true trivial
for _ in {1..51}; do timed submit rgma-grid submit ./trivial </dev/null; done
report "Submit to result, for a trivial program" ms "$(calculate "$(median submit) * 1000")" "the limit" 50 "< 1"
timed array rgma-grid submit --array 1000 ./trivial
echo "An array of 1,000 of them takes $(<array) s"

seq -f '1 %g NEWTASK /bin/true' 10000 >packets
seq 10000 >numbers
for _ in 1 2 3; do
    timed dispatch rgma-grid dispatch --text <packets >out
    (($(grep -c 'DONE 0$' out) == 10000))
    timed parallel parallel --will-cite /bin/true <numbers
done
report "10,000 trivial tasks, dispatched here" s "$(median dispatch)" "GNU parallel" "$(median parallel)" "<= 0.5"

make_postgres "$PWD/postgres"
start_postgres
psql -qX -c "CREATE TABLE queue (id BIGSERIAL PRIMARY KEY, number BIGINT, payload TEXT)"
for _ in {1..5}; do
    psql -qX -c "VACUUM queue"
    for side in rgma postgres; do "$PROGRAMS/queue" $side 8 1000 >>$side.rates; done
done
stop_postgres
report "A durable put and take, 8 workers" /s "$(median rgma.rates)" "PostgreSQL's SKIP LOCKED" \
    "$(median postgres.rates)" ">= 2"

"$PROGRAMS/economy"
