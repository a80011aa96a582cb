#!/bin/bash
# What one call may hold, and what one user may define: the most is taken, and more is refused soon,
# by a message that names the limit. test/unit/decoder_limits.c has those of frames and expressions.
. test/support/shell.bash
. test/support/one_server.bash

ME=unix:$(id -un)@$(uname -n)

serve_capped() {
    ulimit -d "${CAP_KB:-1000000}"
    serve "$@"
}

# call PATH [CURL OPTION]...
call() {
    curl -s --max-time 20 --unix-socket data/rgmad.sock "localhost/R-GMA/$1" "${@:2}"
}

# takes COMMAND...: by a file, since an argument cannot be as long.
takes() {
    printf '%s;\n' "$@" >script
    exits 0 timeout 20 rgma --format csv -f script
}

# turns_down PATTERN COMMAND...
turns_down() {
    printf '%s;\n' "${@:2}" >script
    exits 1 timeout 20 rgma --format csv -f script
    holds err "$1"
}

# numbered COUNT FORMAT [SEPARATOR]
numbered() {
    seq -s "${3:-,}" -f "$2" "$1"
}

digits() {
    printf '%0*d' "$1" 0
}

# prefill COUNT SQL: runs it on the server's database, where `many` has the numbers n up to COUNT.
prefill() {
    stop_serving
    in_database "WITH RECURSIVE many(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM many LIMIT $1) $2"
    serve
}

test_a_requests_body() {
    serve_capped
    truncate --size 128M body
    holds <(call RGMAService/getVersion --upload-file body) '<v>'
    echo >>body
    holds <(call RGMAService/getVersion --upload-file body) "at most $((128 << 20)) bytes"
    call RGMAService/getVersion --upload-file - <body >reply || true
    same "$(<reply)" ""
    holds <(call RGMAService/getVersion) '<v>'
}

test_a_statement() {
    serve_capped
    takes "create table t (n INTEGER, s TEXT)" "insert into t (n) values $(numbered 40000 '(%.f)')" \
        "insert into t (s) values ('$(digits 1048000)')"
    turns_down "at most 40000 rows" "insert into t (n) values $(numbered 40001 '(%.f)')"
    turns_down "at most 1 MB" "insert into t (s) values ('$(digits 1048576)')"
    same "$(from_history "select count(n), max(length(s)) from t")" 40000,1048000
}

test_a_name() {
    serve_capped
    name=n$(digits 127)
    takes "create table $name ($name TEXT)" "insert into $name values ('a')"
    turns_down "128 bytes" "create table ${name}x (n TEXT)"
    turns_down "128 bytes" "create table t (${name}x TEXT)"
    turns_down "128 bytes" "create index ${name}x on $name ($name)"
}

# create NAME FORM: with the rules in that form.
create() {
    echo -n "$2" >form
    call SchemaServlet/createTable -d vdbName=default --data-binary @form \
        -d "createTableStatement=CREATE TABLE $1 (n INTEGER, s TEXT)"
}

test_rules() {
    serve_capped
    holds <(create a "tableAuthz=WHERE s = '$(digits 15985)'::R") true
    holds <(create b "tableAuthz=WHERE s = '$(digits 15986)'::R") "longer than 16000 bytes"
    holds <(create b "tableAuthz=WHERE $(printf 'NOT %.0s' {1..100}) n = 1::R") "at most 100 deep"
    holds <(create b "$(numbered 1001 'tableAuthz=WHERE n = %.f::R' '&')") "at most 1000 rules"
    holds <(create b "$(numbered 999 'tableAuthz=WHERE n = %.f::R' '&')&tableAuthz=:W") true
}

# parts COUNT PREFIX: in SQL, a list of that many indexes or views. Their names start with PREFIX.
parts() {
    echo "json((SELECT json_group_array(json_object('name', $2 || n, 'columns', json_array('k'),
        'rules', json_array())) FROM (SELECT n FROM many LIMIT $1)))"
}

test_columns_indexes_and_views() {
    serve_capped
    takes "create table wide ($(numbered 1000 'c%.f INTEGER'))" "create table t (k TEXT)"
    turns_down "at most 1000 columns" "create table wider ($(numbered 1001 'c%.f INTEGER'))"
    turns_down "at most 1000 columns" "alter table wide add more INTEGER"
    prefill 999 "UPDATE definition SET document = json_set(document, '$.indexes', $(parts 999 "'i'"),
        '$.views', $(parts 999 "'v'")) WHERE document ->> 'name' = 't'"
    takes "create index last on t (k)" "create view last as select k from t"
    turns_down "at most 1000 indexes" "create index more on t (k)"
    turns_down "at most 1000 views" "create view more as select k from t"
}

test_a_vdbs_tables() {
    serve_capped
    takes "create table t (k TEXT)"
    prefill 99998 "INSERT INTO definition SELECT n, vdb, json_set(document, '$.id', n, '$.name', 't' || n)
        FROM many, definition WHERE vdb = 'default'"
    takes "create table last (k TEXT)"
    turns_down "at most 100000 tables and views" "create table more (k TEXT)"
    turns_down "at most 100000 tables and views" "create view more as select k from t"
}

# only_one_more PATH PATTERN: the path ends with a parameter for a name.
only_one_more() {
    holds <(call "$1=last") '<v>'
    holds <(call "$1=more") "$2"
}

test_a_users_stores_tokens_and_grants() {
    serve_capped
    prefill 9999 "INSERT INTO store SELECT n, '$ME', 's' || n, 0, 'unix:rgmad.sock' FROM many"
    prefill 999 "INSERT INTO token SELECT n, randomblob(32), '$ME', '', 1 << 62 FROM many"
    prefill 999 "INSERT INTO permit SELECT 'CN=a', '$ME', n FROM many"
    only_one_more "PrimaryProducerServlet/createPrimaryProducer?type=database&isHistory=true&isLatest=false&logicalName" \
        "at most 10000 named stores"
    only_one_more "RGMAService/createToken?label" "at most 1000 tokens"
    only_one_more "RGMAService/grant?subject=CN=a&name" "at most 1000 grants"
}

test_files_of_settings() {
    ulimit -d 200000
    mkdir -p vdb etc/rgma
    truncate --size 1G vdb/large.xml etc/rgma/rgma.conf
    RGMA_HOME=$PWD refuses 1 "rgma.conf is larger than 16 MB" timeout 20 rgma -c "show vdbs"
    refuses 1 "large.xml is larger than 16 MB" timeout 20 rgmad --data data --vdb-dir vdb
}

# Each row of its index has 1,000 values.
test_a_joins_index() {
    ((${ROUNDS:-1} > 1)) || skip "it fills 2 GB of memory"
    CAP_KB=3000000 serve_capped --query-memory 4000
    rows="insert into t (c1) values $(numbered 28000 '(%.f)')"
    takes "create table t ($(numbered 1000 'c%.f INTEGER'))" "$rows" "$rows" "$rows" "$rows" "$rows"
    turns_down "more than 2 GB" "select b.* from t a cross join t b on a.c1 = b.c1 where a.c1 < 3"
}

test_a_querys_work_without_a_timeout() {
    ((${ROUNDS:-1} > 1)) || skip "it takes five minutes"
    serve_capped
    SECONDS=0
    exits 1 timeout 400 rgma -c "set timeout none" \
        -c "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT count(*) FROM r"
    holds err "The query was aborted"
    ((SECONDS >= 299))
}

run_tests
