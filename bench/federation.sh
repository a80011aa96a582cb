#!/bin/bash
# Eight servers that share a PostgreSQL database with its default settings.
. test/support/hosts.bash
. test/support/sites.bash
make_sites 8
. bench/support.bash

bytes_moved() {
    local i
    for i in {2..8}; do bytes_sent_by "node$i"; done | awk '{ sum += $1 } END { print sum / 1000 }'
}

# aggregate GROUP: prints the kilobytes that the seven other servers send, and the milliseconds.
aggregate() {
    local before start
    before=$(bytes_moved) start=$(now)
    at 1 "set query H" "select $1, count(*), avg(Usage), max(Bytes) from Sample group by 1" >answer
    echo "$(calculate "$(bytes_moved) - $before") $(calculate "($(now) - $start) * 1000")"
}

load() {
    at "$1" "set pp hrp 1 hours" "import $2 into Sample" >/dev/null 2>&1
}

# Their heartbeats go through PostgreSQL's socket, so that the links carry only the query.
start_sites 8 --postgres postgresql://
at 1 "rules add ::RW" "create table Sample $COLUMNS" >/dev/null
make_rows 10000 >few.csv
make_rows 1000000 >many.csv
for rows in few many; do
    for i in {1..8}; do load "$i" $rows.csv; done
    for _ in 1 2 3 4 5; do aggregate Host; done | sort -g | sed -n 3p >$rows
done
report "200 groups of 8 million rows, bytes moved" kB "$(cut -d' ' -f1 many)" "of 80,000 rows" \
    "$(cut -d' ' -f1 few)" "<= 1.5"
echo "They take $(cut -d' ' -f2 many) and $(cut -d' ' -f2 few) ms." \
    "4 groups move $(aggregate State | cut -d' ' -f1) kB, and 20,000 move $(aggregate "Bytes % 20000" | cut -d' ' -f1) kB"

commits() {
    from_postgres "select xact_commit from pg_stat_database where datname = current_database()"
}
before=$(commits)
sleep 20
echo "An idle server makes $(calculate "($(commits) - $before) / 160") transactions a second"
for i in {1..8}; do kill_site "$i" 2>/dev/null; done

# Counting the rows themselves, or a new session for each look, would slow PostgreSQL.
await_rows() {
    psql -qX -c "set statement_timeout = '60s'" -c "do 'begin
        while (select coalesce(sum(row_count), 0) < $1 from rgma.frame) loop perform pg_sleep(0.01); end loop; end'"
}

start_sites 1
at 1 "rules add ::RW" "create table Sample $COLUMNS" >/dev/null
start_archiver 2 default.Sample
for round in 1 2 3 4 5; do
    # It finds the rows waiting for it, so that only archiving is timed.
    kill -STOP "${sites[2]}"
    load 1 many.csv
    from_postgres checkpoint >/dev/null
    start=$(now)
    kill -CONT "${sites[2]}"
    await_rows $((round * 1000000))
    calculate "1 / ($(now) - $start)" >>ours
    ((round > 1)) || psql -qX -c "\\copy kept.default_sample to rows.binary binary" \
        -c "create table bare (like kept.default_sample)"
    from_postgres checkpoint >/dev/null
    start=$(now)
    on node2 psql -qX -h head -c "\\copy bare from rows.binary binary"
    calculate "1 / ($(now) - $start)" >>theirs
done
[[ $(from_postgres "select count(*) from kept.default_sample") == 5000000 ]]
report "Archiving rows to PostgreSQL" M/s "$(median ours)" "a bare binary COPY" "$(median theirs)" ">= 0.8"
echo "A row takes $(from_postgres "select (pg_total_relation_size('kept.default_sample') +
    pg_total_relation_size('rgma.frame')) / 5e6") bytes there"
