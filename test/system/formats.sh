#!/bin/bash
# Every release must read the samples, and refuse what a later one wrote.
. test/support/shell.bash
. test/support/postgres.bash
. test/support/samples.bash

# set_byte FILE OFFSET OCTAL
set_byte() {
    printf '%b' "\\0$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

is_the_sample_job() {
    exits 0 grm sql --format csv "$1" "SELECT (SELECT ExitStatus FROM Job),
        (SELECT count(*) FROM Process WHERE Status = 'exited'), count(*), sum(Bytes), sum(Tag),
        min(ReceiveNs > SendNs), (SELECT count(*) FROM Collective WHERE Name = 'MPI_Barrier'),
        (SELECT group_concat(DISTINCT Site) FROM Block WHERE Name = 'work'),
        (SELECT sum(i) || ' ' || sum(x) || ' ' || max(s) FROM Step) FROM Message"
    same "$(tail -n +2 out)$(<err)" "0,2,40,320,780,1,8,sample.c:14,1560 390.0 odd"
}

test_a_trace() {
    is_the_sample_job "$SAMPLES/trace.grm"
}

test_a_spool() {
    is_the_sample_job "$SAMPLES/job.spool"
}

# Three frames, one with each compression, and each with every encoding and type. Row i has k = i,
# n = i / 100, r = i % 7 / 4.0 or NULL where i % 5 is 0, s = 'text ' || i % 3, and w at i seconds.
test_frames() {
    serve
    rgma -c "create table t (k INTEGER, c BIGINT, n BIGINT, r DOUBLE, s TEXT, w TIMESTAMP)"
    call() { curl -sf --unix-socket data/rgmad.sock "localhost/R-GMA/PrimaryProducerServlet/$1" "${@:2}"; }
    id=$(call "createPrimaryProducer?type=memory&isHistory=true&isLatest=false" | grep -oP '<v>\K\d+')
    call "declareTable?connectionId=$id&tableName=t&hrpSec=60&lrpSec=60" >out
    call "insertFrames?connectionId=$id" -H "Content-Type: application/x-rgma-frames" \
        --data-binary "@$SAMPLES/frames" >out
    holds out OK
    same "$(rgma --format csv -c "select count(distinct k), sum(c = -5 and n = k / 100 and
        r is iif(k % 5, k % 7 / 4.0, null) and s = 'text ' || (k % 3) and unixepoch(w) = k) ok from t" |
        tail -n +2)" 900,900
}

is_the_sample_store() {
    same "$(from_store H "select * from Load where Host <> 'new' order by RgmaTimestamp")" \
        'a,0.5,2020-01-02 03:04:05,1 b,1.5,, a,2.5,,3'
    same "$(from_store L "select Host, Value from Busy where Host <> 'new' order by 1")" \
        "a,2.5 b,1.5 c,9.0"
}

test_a_servers_database() {
    unpack_database
    serve
    is_the_sample_store
}

test_a_database_in_postgres() {
    make_postgres "$(mktemp -d)" "fsync = off"
    start_postgres
    trap 'stop_own_jobs; stop_postgres' EXIT
    gunzip <"$SAMPLES/postgres.sql.gz" | psql --no-psqlrc --quiet --set ON_ERROR_STOP=1 >out
    from_postgres "SET search_path = rgma; $ADOPT" >out
    serve --postgres dbname=postgres --stores-in-postgres
    is_the_sample_store
    stop_serving
    from_postgres "UPDATE rgma.layout SET version = 2" >out
    refuses 1 "rgma in PostgreSQL has format version 2, and this release reads version 1" \
        rgmad --data data --postgres dbname=postgres
}

test_later_versions_are_refused_by_name() {
    later="format version 2, and this release reads version 1"
    cp -r "$SAMPLES/trace.grm" "$SAMPLES/job.spool" .
    set_byte trace.grm 7 2
    refuses 1 "trace.grm: a trace of $later" grm report trace.grm
    for file in job.spool/*; do set_byte "$file" 7 2; done
    exits 0 grm stream job.spool
    holds err "$file is left out: a trace of $later"
    unpack_database
    set_byte data/rgma.db 63 2
    refuses 1 "data/rgma.db: it has $later" rgmad --data data
}

run_tests
