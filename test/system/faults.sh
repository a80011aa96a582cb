#!/bin/bash
# Calls that fail, full disks, a lack of descriptors, and kills. With $ROUNDS above 1, every call
# fails in turn, and there are so many times more kills.
. test/support/hosts.bash
. test/support/shell.bash
. test/support/one_server.bash

ROUNDS=${ROUNDS:-1} EVENTS="SELECT count(*) FROM Event WHERE Kind NOT IN ('stall', 'lost')"
ip link set lo up
seq 100 >"$TMPDIR/lines"
NAPS=(sh -c "'$PROGRAMS/by_hand' echo <'$TMPDIR/lines'; echo over; exit 7")

# Subshells would each get a new seed.
roll() {
    RANDOM=$((${SEED:-1} * 1000 + $1))
    rolled=$((RANDOM % $2))
}

# side_by_side FUNCTION ARGUMENT...: calls it with each, in a folder of that name.
side_by_side() {
    local argument cases=()
    for argument in "${@:2}"; do
        mkdir "$argument"
        (
            trap 'status=$?; ((!status)) || tail -n 5 ./*err counted >&2 || true; stop_own_jobs; exit $status' EXIT
            cd "$argument" && "$1" "$argument"
        ) &
        cases+=($!)
    done
    for argument in "${cases[@]}"; do wait "$argument"; done
}

# is_whole_or_says_so EVENTS: by the messages in err, and those of a reader.
is_whole_or_says_so() {
    if grep -qE 'killed \((Segm|Abort|Bus)' err; then fail "a helper crashed"; fi
    answers "$EVENTS" "$1" 2>reader.err || grep -q 'is not traced' err ||
        { ! grep -q ' 0 lost' err && grep -qE 'lost|warning' err reader.err; } ||
        fail "$(ask "$EVENTS") of $1 events, and only: $(<err)"
}

# Traces $command, and counts or fails the calls of $module.
run_with_faults() {
    LD_PRELOAD=$BUILD/test/faults/libinject.so FAULT_PLAN=$PWD/plan FAULT_IN=$module \
        timeout 100 grm run -o t.grm -- "${command[@]}" >out 2>err
}

# fail_calls FIRST: and each $step after it. Status 125 says that tracing could not start.
fail_calls() {
    local call status
    for ((call = $1; call <= calls; call += step)); do
        echo "call $call of $calls in $module"
        rm -rf plan t.grm t.grm.spool
        status=0
        FAULT_AT=$call run_with_faults || status=$?
        ((status == 125)) && [[ ! -s out && -s err ]] && continue
        same "$status $(<out)" "$expected"
        is_whole_or_says_so "$events"
    done
}

# sweep MODULE COMMAND...: a run whose helper has died waits for seconds, so many go at once.
sweep() {
    local module=$1 command=("${@:2}") status=0 expected events calls step=8
    run_with_faults || status=$?
    expected="$status $(<out)" events=$(ask "$EVENTS") calls=$(($(od -An -td8 -N8 plan)))
    ((calls > 0 && events > 0))
    if ((ROUNDS > 1)); then
        side_by_side fail_calls {1..8}
    else
        step=$((calls / 2 + 1))
        roll "$calls" $step
        fail_calls $((rolled + 1))
    fi
}

sweep_one() {
    case $1 in
    libgrmtrace) sweep "$1" sh -c "'$PROGRAMS/by_hand' forks && echo over" ;;
    libgrm-preload)
        cc -w -finstrument-functions -x c - -o job <<<'int f(void) { return 7; } int main(void) { return f(); }'
        sweep "$1" "$PWD/job"
        ;;
    wrappers)
        mpicc.mpich -w "-I$SOURCE" "$SOURCE/test/jobs/mpi.c" -o job
        sweep "$1" mpirun.mpich -np 2 "$PWD/job" little_of_everything
        ;;
    *) sweep "$1" sh -c "echo one | '$PROGRAMS/by_hand' echo; exit 7" ;;
    esac
}

test_a_job_outlives_each_failed_call_in_the_tracer() {
    side_by_side sweep_one libgrmtrace libgrm-preload wrappers grm grm-monitor rgmad
}

# A moment of the job's quarter of a second, or of its start or end.
wait_a_random_moment() {
    roll "$1" 350
    sleep "${rolled}e-3"
}

kill_in_a_run() {
    local round run status
    for ((round = 0; round < ROUNDS; round++)); do
        rm -rf t.grm t.grm.spool out err
        grm run -o t.grm -- "${NAPS[@]}" >out 2>err &
        run=$! status=0
        eventually grep -q '^grm: server' err
        [[ $1 != grm ]] || eventually test -s out # or there may be no job yet
        wait_a_random_moment $round
        if [[ $1 == grm ]]; then kill -KILL $run; else pgrep -P $run -x "$1" | xargs -r kill -KILL; fi || true
        wait $run || status=$?
        eventually grep -q over out
        same "$(wc -l <out)" 101
        [[ $1 == grm ]] || same $status 7
        [[ ! -s t.grm ]] || is_whole_or_says_so 200
    done
}

# The watcher of a job that never gets to its end is stopped, as by Ctrl-C.
kill_at_a_site() {
    local round watch exec status
    serve
    for ((round = 0; round < ROUNDS; round++)); do
        rm -f out err
        grm watch -o t.grm "job$round" 2>err &
        watch=$!
        eventually grep -q watching err
        grm exec --job "job$round" -- "${NAPS[@]}" >out 2>exec.err &
        exec=$! status=0
        eventually test -s out
        wait_a_random_moment $round
        case $1 in
        site) crash_server && serve ;;
        watch) kill -KILL $watch || true ;;
        exec) kill -KILL $exec || true ;;
        esac
        wait $exec || status=$?
        eventually grep -q over out
        same "$(wc -l <out)" 101
        [[ $1 == exec ]] || same $status 7
        timeout 2 tail --pid $watch -s 0.02 -f /dev/null || { kill $watch && rm err; }
        wait $watch || true
        touch err
        is_whole_or_says_so 200
        [[ $1 != watch ]] || { grm watch -o t.grm "job$round" && answers "$EVENTS" 200; }
    done
}

has_counted_on() {
    [[ $(tail -n "+$(($1 + 1))" counted) =~ (^|$'\n')[0-9]+($|$'\n') ]]
}

counts_on() {
    eventually has_counted_on "$(wc -l <counted)"
}

start_counting() {
    touch counted
    "$PROGRAMS/clients" "count_in_$1" >counted &
    counter=$!
    counts_on
}

each_number_is_there_once() {
    touch stop
    wait "$counter"
    same "$(from_history "select count(*), count(distinct N), max(N) from Number")" \
        "$(awk 'END { print $1 "," $1 "," $1 }' counted)"
}

kill_under_a_store() {
    local round
    serve
    start_counting store
    for ((round = 0; round < 5 * ROUNDS; round++)); do
        roll $round 50
        sleep "${rolled}e-3"
        crash_server
        serve
        ((round % 2)) || counts_on
    done
    each_number_is_there_once
}

kill_one() {
    case $1 in
    grm | rgmad | grm-monitor) kill_in_a_run "$1" ;;
    store) kill_under_a_store ;;
    *) kill_at_a_site "$1" ;;
    esac
}

test_each_process_is_killed_at_random_moments() {
    side_by_side kill_one grm rgmad grm-monitor site watch exec store
}

test_events_that_a_crashed_site_loses_are_counted() {
    serve
    SERVER=$RGMA_URL start_echo_job
    kill -STOP "$job"
    sleep 0.4 # the reply that it was waiting for still reaches it
    seq 50 >&3
    eventually stores_events 102
    crash_server
    serve
    kill -CONT "$job"
    echo last >&3
    end_echo_job
    holds err 'the trace is incomplete'
    holds err '^grm: 1 processes, 4 events, 100 lost'
}

stores_events() {
    [[ $(from_history "select count(*) from grm.Event") == "$1" ]]
}

is_listed_as() {
    [[ $(grm jobs --format csv | tail -n +2 | cut -d, -f1,2 | sort | paste -sd ' ') == "$1" ]]
}

test_a_killed_grm_exec_is_not_listed_as_running() {
    ((ROUNDS > 1)) || skip "it waits for a long silence"
    serve
    mkfifo lines
    grm watch -o t.grm killed 2>err &
    grm exec --job quiet --semi-online -- cat lines &
    grm exec --job killed -- cat lines &
    exec 3>lines
    eventually is_listed_as "killed,running quiet,running"
    kill -KILL $!
    eventually is_listed_as "killed,unknown quiet,running"
    eventually grep -q 'no news of the job' err
    sleep 3
    is_listed_as "killed,unknown quiet,running"
}

mount_disk() {
    mkdir disk
    mount -t tmpfs -o "size=$1" none disk
}

fill_disk_under() {
    mount_disk 100m
    DATA=disk/data serve --memory 1
    start_counting "$1"
    head -c 101m /dev/zero >disk/ballast 2>/dev/null || true
    eventually grep -q '[a-z]' counted
    rm disk/ballast
    counts_on
    [[ $1 == memory ]] || { crash_server && DATA=disk/data serve; }
    each_number_is_there_once
    crash_server
    umount -l disk
}

test_stores_refuse_rows_while_the_disk_is_full_and_lose_none() {
    side_by_side fill_disk_under store memory
}

test_a_job_outlives_a_full_disk() {
    mount_disk 256k
    TMPDIR=$PWD/disk exits 0 grm run -o disk/t.grm --max-size 1G -- "$PROGRAMS/by_hand" flood 1000000
    cp disk/t.grm .
    umount disk
    holds err 'No space left on device; the job goes on'
    holds err ' [1-9][0-9]* lost'
    same "$(ask "SELECT count(*) > 0 FROM Event")" 1
}

ticks_of() {
    awk '{ print $14 + $15 }' "/proc/$1/stat"
}

# starve PID: it can open nothing more.
starve() {
    local free=0
    while [[ -e /proc/$1/fd/$free ]]; do free=$((free + 1)); done
    prlimit --pid "$1" "--nofile=$free:"
}

# rests_until_fed PID: it takes under a fifth of a core.
rests_until_fed() {
    local before
    before=$(ticks_of "$1")
    sleep 0.6
    (($(ticks_of "$1") - before < 12)) || fail "it spins"
    prlimit --pid "$1" --nofile=1000:
}

test_a_server_without_descriptors_rests_and_recovers() {
    serve
    starve "$server"
    rgma -c "show vdbs" >/dev/null &
    rests_until_fed "$server"
    timeout 10 rgma -c "show vdbs" >out
    holds out grm
}

test_a_monitor_without_descriptors_rests_and_recovers() {
    mkfifo lines
    grm run -o t.grm -- sh -c "read -r _; '$PROGRAMS/by_hand' echo" <lines >out 2>err &
    job=$!
    exec 3>lines
    eventually answers "SELECT count(*) FROM Clock" 1
    starve "$(pgrep -P $job -x grm-monitor)"
    printf 'start\nfirst\n' >&3
    rests_until_fed "$(pgrep -P $job -x grm-monitor)"
    end_echo_job
    same "$(ask "SELECT Name FROM Block")" first
}

test_a_job_inherits_none_of_our_descriptors() {
    trace ls /proc/self/fd
    same "$(<out)" "$(ls /proc/self/fd)"
}

run_tests
