#!/bin/bash
# Past each limit comes a quick refusal, and the first user's greed costs the second nothing.
. test/support/https.bash

start_capped() {
    ulimit -d 1500000
    start_server "$@"
}

stays_under() {
    local peak
    peak=$(awk '/^VmHWM/ { print int($2 / 1024) }' "/proc/$server/status")
    ((peak < $1)) || fail "the server took $peak MB"
}

# sql WHO COMMAND...
sql() {
    local commands=() command
    for command in "${@:2}"; do commands+=(-c "$command"); done
    X509_USER_PROXY=pki/$1.pem timeout 20 rgma --format csv -c "set query H" "${commands[@]}"
}

is_refused() {
    exits 1 sql first "${@:2}"
    holds err "$1"
}

# metric NAME
metric() {
    call host RGMAService/getMetrics | sed -n "s/^rgma_$1 //p"
}

is_idle() {
    (($(metric query_memory_bytes) == 0))
}

# make_rows COUNT: of about 120 bytes that do not compress.
make_rows() {
    create_table first "CREATE TABLE t (k TEXT PRIMARY KEY)" ::RW
    { echo k && head -c $(($1 * 90)) /dev/urandom | base64 -w 120 | tr + _; } >rows.csv
}

ENDLESS="WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r)"

test_a_querys_memory_and_files_are_bounded() {
    start_capped --query-memory 20
    is_refused "20 MB of memory for queries, and this would pass your quota of 15" \
        "$ENDLESS SELECT json_group_array(n) FROM (SELECT n FROM r LIMIT 5000000)"
    is_refused "memory for queries" \
        "SELECT length(max($(printf 'hex(randomblob(3000000)), %.0s' {1..100}) ''))"
    is_refused "80 MB of temporary files" "$ENDLESS SELECT n, hex(zeroblob(500)) FROM r ORDER BY -n"
    is_refused "too big" "SELECT length(hex(zeroblob(5000000)))"
    eventually is_idle
    same "$(sql first "SELECT 6 * 7 AS n" | tail -n 1)" 42
    stays_under 100
}

test_joins_groups_and_rankings_keep_to_that() {
    start_capped --query-memory 30
    make_rows 200000
    sql first "import rows.csv into t"
    is_refused "memory for queries" "SELECT count(*) FROM t a JOIN t b ON a.k = b.k"
    is_refused "memory for queries" "set query L" "SELECT count(*) FROM t"
    # SQLite takes these over, and sorts on disk.
    same "$(sql first "SELECT count(*) FROM (SELECT k FROM t GROUP BY k)" | tail -n 1)" 200000
    same "$(sql first "SELECT k FROM t ORDER BY k LIMIT 1 OFFSET 99999" | tail -n 1)" \
        "$(tail -n +2 rows.csv | LC_ALL=C sort | sed -n 100000p)"
    eventually is_idle
}

test_idle_consumers_leave_memory_for_others() {
    start_capped --query-memory 8
    call first "ConsumerServlet/createConsumer?n=[1-200]" queryType=history \
        "select=$ENDLESS SELECT n FROM r" >replies
    holds replies "memory for queries"
    same "$(query second history "SELECT 6 * 7")" 42
}

test_endless_queries_take_turns_and_time_out() {
    start_capped
    call first "ConsumerServlet/query?n=[1-60]" --parallel-max=60 --config=<(echo parallel) \
        queryType=history timeoutSec=2 "select=$ENDLESS SELECT count(*) FROM r" \
        --dump-header=headers >/dev/null 2>&1 &
    greedy=$!
    until (($(metric requests_at_work) > 30)); do kill -0 $greedy; done
    (($(grep -l '^State:.R' /proc/"$server"/task/*/status | wc -l) < 2 * $(nproc) + 20))
    same "$(query second history "SELECT 6 * 7")" 42
    wait $greedy
    same "$(grep -c 'RGMA-Warning.*aborted' headers)" 60
}

# fills WHAT OPTION SETTING...
fills() {
    start_capped "$2" 8
    make_rows 100000
    is_refused "8 MB for $1, and this would pass your quota of 6" "${@:3}" "import rows.csv into t"
    head -n 2000 rows.csv >few.csv
    sql second "${@:3}" "import few.csv into t"
}

test_unnamed_stores_are_shared() {
    fills "unnamed stores" --quota
}

test_latest_rows_are_shared() {
    fills "latest rows" --latest-memory
}

test_named_stores_are_shared_and_counted_across_restarts() {
    named=("set pp storage mine")
    fills "named stores" --named-quota "${named[@]}"
    kill "$server"
    wait
    start_server --named-quota 8
    is_refused "named stores" "${named[@]}" "import few.csv into t"
    same "$(value first RGMAService/dropTupleStore logicalName=mine)" OK
    sql first "${named[@]}" "import few.csv into t"
}

test_a_stalled_reader_cannot_keep_a_producers_room() {
    start_capped --quota 8
    make_rows 45000
    brief=("set pp hrp 2 seconds" "set pp lrp 1 seconds" "import rows.csv into t")
    sql first "${brief[@]}"
    reader=$(value second ConsumerServlet/createConsumer queryType=history "select=SELECT * FROM t")
    eventually sql first "${brief[@]}"
    says "$(value second ConsumerServlet/pop "connectionId=$reader" maxCount=1)" \
        "t: rows that the query had yet to read have expired"
}

test_large_requests_are_bounded_and_strangers_are_not_kept() {
    start_capped --message-memory 4
    head -c 100000000 /dev/zero | tr '\0' x >large
    says "$(value - RGMAService/getVersion --data-binary=@large)" "needs a client certificate"
    says "$(value first RGMAService/getVersion --data-binary=@large)" "4 MB for requests"
    stays_under 50
    head -c 2000000 /dev/zero | tr '\0' '&' >many
    says "$(value first RGMAService/getVersion --data-binary=@many)" "at most 1000000 parameters"
}

# status_of_line BYTES [PORT]: on the socket, or else by TLS. curl cannot send one so long.
status_of_line() {
    timeout 20 python3 - "$@" <<'END'
import contextlib, socket, ssl, sys
if sys.argv[2:]:
    tls = ssl.create_default_context(cafile="pki/ca.crt")
    tls.load_cert_chain("pki/first.pem")
    server = tls.wrap_socket(socket.create_connection(("localhost", sys.argv[2])), server_hostname="localhost")
else:
    server = socket.socket(socket.AF_UNIX)
    server.connect("data/rgmad.sock")
with contextlib.suppress(OSError):
    server.sendall(b"GET /R-GMA/RGMAService/getVersion?".ljust(int(sys.argv[1]), b"x") + b" HTTP/1.0\r\n\r\n")
print(server.recv(12).split()[1].decode())
END
}

https_port() {
    grep -oP ':\K\d+' <<<"$URL"
}

test_a_request_line_is_bounded() {
    start_capped
    same "$(status_of_line $((192 << 10))) $(status_of_line $((288 << 10)))" "200 414"
    same "$(status_of_line $((1024 << 10)) "$(https_port)") $(status_of_line $((1536 << 10)) "$(https_port)")" \
        "200 414"
}

test_connections_are_shared() {
    start_capped --connections 16
    create_table first "CREATE TABLE t (n INTEGER)" ::RW
    reader=$(value first ConsumerServlet/createConsumer queryType=continuous "select=SELECT n FROM t")
    for _ in {1..14}; do
        call first ConsumerServlet/popJson "connectionId=$reader" waitMs=20000 >>replies &
    done
    eventually grep -q "16 connections, and this would pass your quota of 12" replies
    same "$(query second history "SELECT 6 * 7")" 42
}

test_silent_connections_leave_room_for_other_addresses() {
    start_capped --connections 16
    port=$(https_port)
    # shellcheck disable=SC2034 # they are only held
    for _ in {1..40}; do exec {held}<>"/dev/tcp/127.0.0.1/$port"; done
    eventually grep -q "its user or address has 18 already" server.log
    eventually call second RGMAService/getVersion --interface=127.0.0.2 --config=<(echo ipv4)
}

# flood PORT: from several addresses, until the server is full.
flood() {
    python3 -c 'import socket, sys, time
held = [socket.create_connection(("127.0.0.1", sys.argv[1]), 5, (f"127.0.0.{n % 4 + 1}", 0)) for n in range(100)]
time.sleep(0.1)' "$1"
    grep -q "the server has 20 already" server.log
}

test_a_flood_of_connections_passes() {
    start_capped --connections 16
    eventually flood "$(https_port)"
    eventually call second RGMAService/getVersion --max-time=2
}

test_one_users_definitions_are_bounded() {
    start_capped
    rule="WHERE k = '$(head -c 15000 /dev/zero | tr '\0' x)'::R"
    for _ in {1..500}; do printf 'tableAuthz=%s&' "${rule/x/$((++made))}"; done >rules
    for n in 1 2 3 4; do
        value first SchemaServlet/createTable vdbName=default --data-binary=@rules \
            "createTableStatement=CREATE TABLE t$n (k TEXT)" >"reply$n"
    done
    same "$(<reply3)" true
    holds reply4 "one user's tables in a VDB take at most 256 MB"
    create_table second "CREATE TABLE t4 (k TEXT)" ::RW
}

run_tests
