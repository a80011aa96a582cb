#!/bin/bash
# Engines, the work that is submitted to them, and how it is confined.
# shellcheck disable=SC2016 # scripts are expanded in the sandbox
. test/support/sharing.bash

start_engine() {
    start_grid
    service first engine engine "$@"
}

test_a_program_is_uploaded_once_and_its_files_come_back() {
    start_engine
    mkdir -p job/data/more
    echo 1 >job/data/more/in
    echo old >job/primes.txt
    ln -s ../elsewhere job/link
    mkdir elsewhere
    exits 0 submit "$EXAMPLES/grid/primes" 100
    same "$(<out) $(<job/primes.txt) $(wc -l <job/primes.txt.1)" "25 primes below 100 old 25"
    holds err "the name primes.txt is taken"
    kept=$(stat -c %i cache/rgma-grid/*)
    submit "$EXAMPLES/grid/primes" 10
    same "$(stat -c %i cache/rgma-grid/*)" "$kept"

    exits 7 submit --file data/ sh -c 'cat - data/more/in; echo bad >&2; mkdir -p a/b link; echo 2 >a/b/c
        echo 3 >link/d; ln -s /etc e; echo 4 >>data/more/in; exit 7' <<<typed
    same "$(xargs <out) $(head -n 1 err)" "typed 1 bad"
    same "$(cd job && cat a/b/c d data/more/in data/more/in.1 | xargs)" "2 3 1 1 4"
    same "$(find elsewhere job/e -mindepth 1 2>/dev/null)" ""
    exits 143 submit sh -c 'kill $$'
    refuses 127 "cannot run nothing" submit nothing
    refuses 125 "cannot read nothing" submit --file nothing true
}

test_large_files_and_streams_cross_the_server_whole() {
    start_grid
    service second engine engine --allow "$FIRST"
    head -c 12000000 /dev/urandom >job/large
    # shellcheck disable=SC2094 # it is only read
    submit --trust "$SECOND" --file large sh -c 'cp large copy; cat' <job/large | cmp - job/large
    cmp job/large job/copy
    same "$(as host rows "SELECT count(*) FROM grid.Packet" H)" 0
}

test_an_array() {
    start_engine --cores 3
    exits 2 submit --array 3 sh -c 'echo {} of $RGMA_GRID_TASKS; rgma-grid barrier; echo $RGMA_GRID_TASK >f{}
        echo end; exit $(({} > 1 ? {} : 0))'
    same "$(paste - - <out | sort | xargs)" "1 of 3 end 2 of 3 end 3 of 3 end"
    same "$(cat job/f* | xargs)" "1 2 3"
    holds err "task 3 exited with 3"
    same "$(rows "SELECT State, Succeeded, Failed FROM grid.Work")" failed,1,2
    same "$(rows "SELECT Task, Status FROM grid.Task ORDER BY 1")" "1,0 2,2 3,3"
    same "$(as second rows "SELECT count(*) FROM grid.Work")" 0
}

# waits_because PATTERN ARGUMENT...
waits_because() {
    (cd job && exec rgma-grid submit "${@:2}") 2>err &
    eventually grep -q "waiting: .*$1" err
    kill $!
    wait $! || true
}

test_work_waits_and_says_why() {
    start_grid
    waits_because "no engine is running" true
    service second private engine
    waits_because "no engine serves $FIRST" true
    service second open engine --allow '*' --cores 1 --memory 100 --time 5 --price 2
    waits_because "give --trust '$SECOND'" true
    for need in "cores 2:2 cores" "memory 101:101 MB" "time 6:6 s" "architecture vax:vax" "max-price 1:cheap" \
        "cores 1:no bank"; do
        # shellcheck disable=SC2086
        waits_because "${need#*:}" --trust "$SECOND" --${need%:*} true
    done
    submit echo late >out 2>err &
    late=$!
    eventually grep -q waiting err
    service first own engine
    wait $late
    same "$(<out)" late
}

test_the_least_loaded_engine_is_taken_and_work_can_be_cancelled() {
    start_engine --cores 1
    service first large engine --cores 4
    submit --cores 3 sleep 60 2>first.err &
    long=$!
    eventually gives "0 3" "SELECT BusyCores FROM grid.Engine ORDER BY Cores"
    submit sleep 60 &
    eventually gives "1 3" "SELECT BusyCores FROM grid.Engine ORDER BY Cores"
    submit --cores 2 echo third >queued 2>err &
    queued=$!
    eventually grep -q "every engine that fits is busy" err
    same "$(rgma-grid list --format csv | cut -d , -f 2,8 | xargs)" \
        "State,Command running,sleep 60 running,sleep 60 waiting,echo third"
    work=$(rgma-grid list --format csv | sed -n '2s/,.*//p')
    refuses 1 "you have no work" as second rgma-grid cancel "$work"
    rgma-grid cancel "$work"
    exits 143 wait $long
    wait $queued
    same "$(<queued) $(rows "SELECT State FROM grid.Work WHERE Work = '$work'")" "third cancelled"
}

test_work_on_an_engine_that_dies_runs_again_and_counts_once() {
    start_engine
    doomed=$started
    submit sh -c 'read x; echo $x; echo $x >>made; sleep 1; echo end' <<<start >out 2>err &
    job=$!
    eventually grep -q start out
    service first spare engine
    crash $doomed
    wait $job
    same "$(xargs <out) $(cd job && echo * && cat made)" $'start end made\nstart'
    same "$(rows "SELECT Attempt FROM grid.Task")" 2
}

test_a_task_sees_nothing_of_the_owners() {
    echo secret >mine
    mkdir -m 755 public
    chmod 711 .
    echo shared >public/file
    SECRET=1 start_engine --share "$PWD/public"
    port=${URL##*:}
    submit bash -c 'exec 2>/dev/null
        ls $0/mine $0/pki /home /root /run /var /sys /etc/passwd
        env | grep -E "SECRET|X509|RGMA_URL"
        for folder in / /usr /dev /opt/rgma/bin $0/public; do touch $folder/new && echo wrote $folder; done
        cat /proc/1/environ /proc/1/mem
        : </dev/tcp/127.0.0.1/$1 && echo connected
        unshare -U true && echo unshared
        ls /proc/self/fd | xargs
        cat $0/public/file /proc/[0-9]*/comm' "$PWD" "${port%%/*}" >out
    same "$(grep -vx 'cat\|bash' out | xargs)" "0 1 2 3 shared rgma-grid-warde"
    exits 2 submit rgma-grid put s x
    holds err "only if it was submitted with --space s"
}

test_limits_on_time_memory_processes_and_disk() {
    start_engine --processes 10 --cores 4
    submit --time 1 sleep 20 2>time.err &
    slow=$!
    exits 137 submit --memory 50 sh -c 'head -c 500000000 /dev/zero | tail | sleep 20'
    holds err "limit of 50 MB of memory"
    exits 1 submit --disk 2 sh -c 'head -c 3000000 /dev/zero >/tmp/large'
    holds err "No space left"
    exits 125 submit --disk 2 truncate -s 1T sparse
    holds err "cannot bring back sparse"
    exits 2 submit sh -c 'for n in $(seq 20); do sleep 20 & echo $n; done'
    same "$(tail -n 1 out)" 9
    exits 137 wait $slow
    holds time.err "limit of 1 s"
}

test_an_engine_that_cannot_confine_does_not_start() {
    start_grid
    program=$(command -v rgma-grid)
    exits 1 env PATH=/nowhere "$program" engine
    holds err "cannot confine tasks: it needs bubblewrap"
    same "$(rows "SELECT count(*) FROM grid.Engine")" 0
}

test_tasks_are_traced() {
    start_engine
    exits 0 submit --trace --array 3 echo {}
    holds err "0 lost, 0 unmatched"
    mv job/trace-*.grm t.grm
    same "$(ask "SELECT Name, count(*), (SELECT sum(Task) FROM GridTask) FROM Block GROUP BY 1")" echo,3,6
}

run_tests
