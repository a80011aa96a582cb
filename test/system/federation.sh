#!/bin/bash
# Servers that share one PostgreSQL database.
. test/support/hosts.bash
. test/support/shell.bash
. test/support/sites.bash

make_sites 3
TABLE="create table t (n int primary key, site varchar(9), x double precision)"

past() {
    at "$1" "set query H" "${@:2}"
}

# publish SITE FIRST LAST [COMMAND]...
publish() {
    seq "$2" "$3" | awk -v site="$1" 'BEGIN { print "n,site,x" }
        { print $1 ",s" site "," ($1 % 7 ? $1 % 13 / 4 : "") }' >"rows$1.csv"
    at "$1" "set pp hrp 1 hours" "set pp lrp 1 hours" "${@:4}" "import rows$1.csv into t" >/dev/null
}

# follow SITE FILE
follow() {
    rgma --server "$(url_of "$1")" --format csv -c "set query C 1 hours" -c "set timeout none" \
        -c "select n from t" >"$2" 2>"$2.err" &
}

has_each_of() {
    [[ $(tail -n +2 "$1" | sort -n) == "$(seq "$2")" ]]
}

test_the_schema_is_shared() {
    start_sites 2
    at 1 "$TABLE"
    same "$(at 2 "show tables")" t
    at 2 "alter table t add y int" "create view v as select n, y from t"
    at 1 "insert into t (n, y) values (1, 2)"
    same "$(past 2 "select n, y from v")" 1,2
    exits 1 at 2 "create table t (other int)"
    at 2 "drop view v" "drop table t"
    same "$(at 1 "show tables")" ""
}

frames_on_disk_at() {
    python3 -c 'import sqlite3, sys
print(*sqlite3.connect(sys.argv[1]).execute("SELECT count(*) FROM frame").fetchone())' "node$1/rgma.db"
}

test_a_dropped_tables_rows_leave_the_servers_disk() {
    start_sites 1
    at 1 "$TABLE"
    publish 1 1 10 "set pp storage mine"
    same "$(frames_on_disk_at 1)" 1
    at 1 "drop table t"
    same "$(frames_on_disk_at 1)" 0
}

test_every_kind_of_query_reaches_every_server() {
    start_sites 3
    at 1 "$TABLE"
    publish 1 1 10
    follow 3 live
    eventually has_each_of live 10
    publish 2 11 20
    publish 3 21 30
    eventually has_each_of live 30
    at 2 "insert into t values (1, 'newer', 0)"
    for site in 1 2 3; do
        same "$(past $site "select count(*), count(distinct site) from t where n > 5")" 25,3
        same "$(at $site "set query L" "select site from t where n in (1, 11, 30) order by n")" "newer s2 s3"
    done
    same "$(past 3 "select count(*) from t a, t b where a.n = b.n + 10")" 21
}

test_producers_are_listed_and_chosen_at_any_server() {
    start_sites 3
    at 1 "rules add ::RW" "$TABLE"
    publish 2 1 2
    as second publish 3 3 5
    same "$(at 1 "show producers of t in full" | tr ' ' '\n' | grep -c 'First')" 1
    same "$(at 1 "show producers of t in full" | grep -c 'Second')" 0
    IFS=, read -r url id _ < <(at 1 "show producers of t" | grep -o 'https://node3[^ ]*')
    same "$(past 1 "use producer $url $id" "select n from t order by n")" "3 4 5"
    curl -sS --cacert "$PKI/ca.crt" --cert "$PKI/first.pem" -d vdbName=default -d tableName=t \
        -d 'forSubject=CN=Second User,O=Test' "$(url_of 3)/RegistryServlet/listProducers" >reply
    holds reply "is not a server of the VDB"
    kill_site 2
    holds <(at 1 "show producers of t" 2>err) node3
    holds err 'node2.* does not answer'
}

test_a_static_query_reaches_a_far_handler() {
    start_sites 2
    export RGMA_URL
    RGMA_URL=$(url_of 2)
    "$EXAMPLES/rgma/primary"
    nsenter --net=/run/netns/node2 --uts=/run/uts/node2 \
        "$EXAMPLES/rgma/on_demand" "$PKI/first.crt" "$PKI/first.key" "$PKI/trusted" 2>handler.log &
    eventually grep -q Waiting handler.log
    same "$(at 1 "set query S" "select Name, Waiting from Queue where Waiting >= 1")" asked,1
}

test_servers_follow_a_failover() {
    start_sites 0
    pg_basebackup --pgdata standby --write-recovery-conf --checkpoint fast --no-sync
    standby=("${AS_NOBODY[@]}" pg_ctl --silent --pgdata standby)
    "${standby[@]}" start --options "-p 5433" --log standby.log
    for site in 1 2 3; do
        start_site $site --postgres "postgresql://rgma@head:5432,head:5433/$PGDATABASE"
    done
    at 1 "$TABLE"
    follow 1 live
    publish 2 1 10
    PGPORT=5433 eventually prints 1 from_postgres "select count(*) from offer"
    kill_postgres
    publish 3 11 20
    "${standby[@]}" promote
    PGPORT=5433 eventually prints 2 from_postgres "select count(*) from offer"
    eventually at 2 "create table u (n int)"
    eventually prints "t u" at 3 "show tables"
    same "$(past 1 "select count(*) from t")" 20
    eventually has_each_of live 20
    "${standby[@]}" stop --mode immediate
}

test_aggregates_in_parts_equal_those_of_all_rows() {
    start_sites 3
    at 1 "$TABLE"
    for site in 1 2 3; do publish $site $((site * 1000)) $((site * 1300)); done
    past 1 "select n, site, x from t" | tr ' ' '\n' | sed '1i n,site,x' >all.csv
    rgmad --data alone 2>alone.log &
    eventually grep -q listening alone.log
    alone=(rgma --server "unix:$PWD/alone/rgmad.sock" --format csv)
    "${alone[@]}" -c "$TABLE" -c "import all.csv into t" >/dev/null

    RANDOM=${SEED:-1}
    parts=("count(*)" "count(x)" "sum(n)" "sum(x)" "avg(x)" "avg(n)" "min(x)" "max(site)" "total(x)"
        "count(distinct x)" "max(n) - min(n)" "sum(n % 3 = 0)" "round(avg(x * 2), 3) as a")
    filters=("" "where n < 0" "where x is null" "where n % 5 = 1 and site <> 's2'")
    groups=("" "" "group by site order by site" "group by x order by x desc limit 4"
        "group by n % 4 having count(*) > 20 order by min(n)" "group by site, x order by site, x")
    for _ in {1..150}; do
        echo "select ${parts[RANDOM % ${#parts[@]}]}, ${parts[RANDOM % ${#parts[@]}]} from t" \
            "${filters[RANDOM % ${#filters[@]}]} ${groups[RANDOM % ${#groups[@]}]};"
    done | sed '1i set query H;' >script
    "${alone[@]}" -f script >expected
    rgma --server "$(url_of 2)" --format csv -f script | diff expected -
}

test_an_aggregate_moves_groups_and_not_rows() {
    start_sites 2
    at 1 "$TABLE"
    publish 2 1 200000
    before=$(bytes_sent_by node2)
    same "$(past 1 "select site, count(*), max(x) from t group by site")" s2,200000,3.0
    (($(bytes_sent_by node2) - before < 30000))
}

test_explain_names_who_is_asked_and_what_runs_there() {
    start_sites 3
    at 1 "$TABLE"
    publish 1 1 3
    publish 2 4 6
    past 1 "explain select site, avg(x) from t where n > 1 group by site" >steps
    holds steps 'primary producer.*scan.*group by site.*node2.*total.*WHERE n > 1.*this server'
    past 1 "explain select n from t where n > 1 limit 2" >steps
    holds steps 'node2.*send the rows of default.t where .n > 1.*SQLite'
    same "$(grep -c node3 steps)" 0
    holds <(at 1 "set query C" "explain select n from t") 'give the continuous rows.*node2'
}

test_a_far_latest_row_is_found_by_its_key() {
    start_sites 2
    at 1 "$TABLE"
    publish 1 7 7
    publish 2 1 100000
    before=$(bytes_sent_by node2)
    same "$(at 1 "set query L" "select site from t where n = 7" "select count(*) from t where n = 7 and site = 's1'")" "s2 count(*) 0"
    (($(bytes_sent_by node2) - before < 30000))
}

test_rights_are_the_same_everywhere() {
    start_sites 2
    at 1 "rules add ::W" "rules add WHERE site = 's1'::R" "$TABLE"
    as second publish 1 1 3
    as second publish 2 4 9
    for site in 1 2; do
        same "$(as second past $site "select count(*), sum(n) from t")" 3,6
        same "$(as second past $site "select n from t order by n")" "1 2 3"
    done
    at 1 "rules add ::RW" "rules store t"
    same "$(as second past 2 "select count(*) from t")" 9
    for who in second stranger; do
        curl -sS --cacert "$PKI/ca.crt" --cert "$PKI/$who.pem" -d tableName=default.t -d predicate= \
            -d queryType=history -d cutOff=0 -d 'select=select * from t' \
            "$(url_of 1)/ConsumerServlet/createPeerConsumer" >reply
        holds reply "is not a server of the VDB"
    done
}

test_only_the_hosts_of_a_vdb_take_part() {
    mkdir vdb
    echo '<vdb name="lab"><host name="node1" port="8443"/><host name="node2" port="8443"/>
        <rule action="CRW"/></vdb>' >vdb/lab.xml
    start_sites 2 --vdb-dir vdb
    mkdir own
    sed s/node2/node3/ vdb/lab.xml >own/lab.xml
    start_site 3 --vdb-dir own
    at 1 "use vdb lab" "$TABLE"
    for site in 1 2 3; do publish $site $site $site "use vdb lab"; done
    same "$(past 1 "select n from lab.t order by n")" "1 2"
    same "$(past 3 "select n from lab.t" 2>err)" 3
    holds err node1
}

test_an_absent_server_is_named_and_the_rest_answer() {
    start_sites 3
    at 1 "$TABLE"
    for site in 1 2 3; do publish $site $site $site; done
    kill_site 2
    same "$(past 1 "select sum(n) from t" 2>err)" 4
    holds err node2
    cut_off node3
    same "$(past 1 "select n from t" 2>err)" 1
    holds err 'node2.*node3'
}

test_a_stopped_server_is_missed_for_its_own_tables_until_it_is_forgotten() {
    start_sites 2
    at 1 "$TABLE" "create table u (n int)" "insert into u values (1)"
    publish 2 1 2
    kill "${sites[2]}" && wait "${sites[2]}"
    same "$(past 1 "select count(*) from t" 2>err)" 0
    holds err node2
    same "$(past 1 "select count(*) from u" 2>&1)" 1
    from_postgres "delete from rgma.server where url like '%node2%'"
    same "$(past 1 "select count(*) from t" 2>err)" 0
    holds err "No suitable producers"
}

test_a_server_that_does_not_listen_is_named_too() {
    start_sites 1
    rgmad --data deaf --postgres postgresql:// 2>deaf.log &
    eventually grep -q listening deaf.log
    at 1 "rules add ::RW" "$TABLE"
    rgma --server "unix:$PWD/deaf/rgmad.sock" -c "insert into t (n) values (1)"
    same "$(past 1 "select count(*) from t" 2>err)" 0
    holds err deaf/rgmad.sock
}

test_inserts_into_a_named_store_go_on_while_postgresql_is_away() {
    start_sites 2 --stores-in-postgres
    at 1 "$TABLE"
    follow 1 live
    mkfifo statements
    rgma --server "$(url_of 2)" <statements >answers &
    exec 3>statements
    printf '%s\n' "set pp storage Mine" "set pp hrp 1 hours" "insert into t (n) values (1);" >&3
    eventually has_each_of live 1
    for n in 2 3; do
        kill_postgres
        echo "insert into t (n) values ($n);" >&3
        eventually has_each_of live $n
        ((n == 2)) || kill_site 2
        start_postgres
        ((n == 2)) || start_site 2 --stores-in-postgres
        eventually prints "$(seq -s ' ' $n)" from_postgres "select n from mine.default_t order by n"
    done
    at 2 "set pp storage Mine" "set pp hrp 1 hours" "insert into t (n) values (4)"
    same "$(past 1 "select n from t")" "1 2 3 4"
}

test_work_goes_on_while_postgresql_is_away() {
    start_sites 3
    at 1 "$TABLE"
    follow 1 live
    publish 2 1 10
    eventually has_each_of live 10
    kill_postgres
    publish 2 11 20
    publish 3 21 30
    eventually has_each_of live 30
    same "$(past 1 "select count(*) from t")" 30
    exits 1 at 1 "create table u (n int)"
    holds err PostgreSQL
    start_postgres
    eventually prints 2 from_postgres "select count(*) from offer"
    eventually at 1 "create table u (n int)"
    same "$(at 3 "show tables")" "t u"
}

test_a_named_store_is_an_ordinary_table() {
    start_sites 2 --stores-in-postgres
    at 1 "create table Kinds (n int primary key, r real, Word varchar(9), t timestamp(3), d date, h time)"
    at 1 "set pp storage Mine" "insert into Kinds (n) values (2)" \
        "insert into Kinds values (-1, 1.5, 'a''é', '2027-01-02 03:04:05.678', '1999-12-31', '01:02:03')"
    same "$(PGTZ=UTC from_postgres "select n, r, word, t, d, h from mine.default_kinds order by n")" \
        "-1,1.5,a'é,2027-01-02 03:04:05.678+00,1999-12-31,01:02:03 2,,,,,"
    kill_site 1
    start_site 1 --stores-in-postgres
    at 1 "set pp storage Mine" "insert into Kinds (n) values (3)"
    same "$(past 2 "select n from Kinds order by n")" "-1 2 3"
}

test_an_archive_has_each_row_once_whatever_fails() {
    start_sites 2
    at 1 "rules add ::RW" "$TABLE"
    start_archiver 3 default.t
    follow 1 live
    RANDOM=${SEED:-1}
    rounds=${ROUNDS:-5}
    for ((round = 0; round < rounds; round++)); do
        for part in 0 1 2 3; do
            first=$((round * 20000 + part * 5000))
            publish 2 $((first + 1)) $((first + 5000))
        done &
        sleep "0.$(printf %02d $((RANDOM % 30)))"
        case $(((round + ${SEED:-0}) % 3)) in
        0) kill_site 3 && wait $! && start_archiver 3 default.t ;;
        1) kill_postgres && wait $! && start_postgres ;;
        2) host=node$((RANDOM % 2 * 2 + 1)) && cut_off $host && wait $! && sleep $((RANDOM % 4)) && reconnect $host ;;
        esac
    done
    total=$((rounds * 20000))
    eventually prints $total,$total from_postgres "select count(*), count(distinct n) from kept.default_t"
    eventually has_each_of live $total
    same "$(past 1 "select count(*) from t")" $total
}

test_a_producers_crash_loses_nothing_in_silence() {
    start_sites 2 --stores-in-postgres
    at 1 "$TABLE"
    follow 1 live
    RANDOM=${SEED:-1}
    rounds=${ROUNDS:-3}
    for ((round = 0; round < rounds; round++)); do
        publish 2 $((round * 50000 + 1)) $((round * 50000 + 50000)) "set pp storage Mine"
        sleep "0.0$(printf %02d $((RANDOM % 20)))"
        kill_site 2
        start_site 2 --stores-in-postgres
    done
    total=$((rounds * 50000 + 1))
    publish 2 $total $total "set pp storage Mine"
    same "$(past 1 "select count(*), count(distinct n) from t")" $total,$total
    eventually grep -qx $total live
    same "$(sort live | uniq -d)" ""
    has_each_of live $total || holds live.err node2
}

run_tests
