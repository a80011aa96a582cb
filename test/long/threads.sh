#!/bin/bash
# The threaded parts, under ThreadSanitizer. Any report of it fails the test.
export BUILD=$BUILD/threads
export PATH=$BUILD/bin:$PATH
. test/support/shell.bash
. test/support/one_server.bash

watch_for_races() {
    export TSAN_OPTIONS="log_path=$PWD/race suppressions=$SOURCE/test/long/threads.supp"
    trap 'touch stop; stop_own_jobs; ! head -n 60 race.* 2>/dev/null || exit 1' EXIT
}

# passes TEST...
passes() {
    (cd "$SOURCE" && SEED=${SEED:-1} ROUNDS=1 test/run "$@")
}

# That of faults takes the place of malloc(), as the sanitizer does.
test_the_unit_tests() {
    local test
    watch_for_races
    for test in "$BUILD"/test/unit/*; do
        [[ $test == */faults ]] || passes "$test"
    done
}

test_a_server_with_clients_that_come_and_go() {
    watch_for_races
    serve --memory 1 --termination-interval 3
    "$PROGRAMS/clients" come_and_go &
    client=$!
    for _ in $(seq 10); do
        timeout -s KILL 0.5 "$PROGRAMS/clients" pass_by || true
        rgma -c "show producers of Number" -c "create table Other (N integer)" -c "drop table Other" >/dev/null
        from_history "select Series, count(*), max(Note) from Number group by 1 order by 2 limit 3" >/dev/null
        grm run -o t.grm --server "$RGMA_URL" -- "$PROGRAMS/by_hand" flood 10000
    done
    touch stop
    wait $client
    kill "$server"
    wait "$server"
}

test_the_recorder_its_monitor_and_the_readers() {
    watch_for_races
    trace "$PROGRAMS/by_hand" short_threads 500
    trace "$PROGRAMS/by_hand" flood 300000
    holds err ' 0 lost'
    same "$(ask "SELECT count(*) FROM Block GROUP BY Thread")" "300000 300000 300000 300000"
    same "$(ask "SELECT count(*) FROM Event WHERE Kind = 'end' GROUP BY Name")" 1200000
    grm report t.grm >/dev/null
}

test_the_courier_with_a_server_that_crashes() {
    watch_for_races
    serve
    SERVER=$RGMA_URL start_echo_job
    crash_server
    seq 100 >&3
    eventually grep -q spooling err
    serve
    seq 1000 >&3
    end_echo_job
    same "$(ask "SELECT count(*) FROM Block")" 1101
}

test_collections() {
    watch_for_races
    mkfifo lines
    grm run -o t.grm --hold --listen=127.0.0.1:0 -- "$PROGRAMS/by_hand" echo <lines >out 2>err &
    job=$!
    exec 3>lines
    for name in first second; do
        echo $name >&3
        eventually grep -q $name out
        grm collect t.grm
    done
    end_echo_job
    same "$(ask "SELECT Name FROM Block")" "first second"
}

# browse URL: what the page asks for. A query or a request for statistics cancels the one before.
browse() {
    local origin request reply
    for _ in $(seq 10); do
        origin=$(curl -sSf --noproxy '*' "${1}state" | jq -r .origin)
        for request in "picture?from=0&to=9000000000&pixels=800" "sql?sql=select+count(*)+from+Block" \
            "statistics?origin=$origin&from=0&to=9000000000"; do
            reply=$(curl -sS --fail-with-body --noproxy '*' "$1$request" | tr -d '\0') ||
                holds <(echo "$reply") 'cancel|interrupt'
        done
    done
}

test_prove_with_several_pages_on_a_running_job() {
    watch_for_races
    mkfifo lines
    grm run -o t.grm --view -- "$PROGRAMS/by_hand" echo 20000 <lines >out 2>err &
    job=$!
    exec 3>lines
    echo flood >&3
    eventually answers "SELECT count(*) FROM Block WHERE Name = 'flood'" 1
    url=$(sed -n 's/^grm: view //p' err)
    browse "$url" &
    other=$!
    printf 'flood\n%.0s' {1..5} >&3
    browse "$url"
    wait $other
    end_echo_job
}

test_a_federation() {
    watch_for_races
    TEST_TIMEOUT=900 passes test/system/federation.sh
}

run_tests
