#!/bin/bash
. test/support/shell.bash

test_the_threads_example() {
    same "$("$EXAMPLES/threads")" "There are 148933 primes below 2000000."
    trace "$EXAMPLES/threads"
    same "$(ask "SELECT Name, count(*) FROM Block GROUP BY 1")" "count primes,1 search,40"
    same "$(ask "SELECT sum(Value) FROM Event WHERE Kind = 'counter'")" 148933.0
    same "$(ask "SELECT count(DISTINCT Thread) FROM Event WHERE Kind = 'mark'")" 4
    same "$(ask "SELECT Site FROM Block WHERE Thread = 0")" \
        "examples/threads.c:$(grep -n '"count primes"' "$SOURCE/examples/threads.c" | cut -d: -f1)"
}

test_a_flood_from_four_threads_loses_nothing() {
    trace "$PROGRAMS/by_hand" flood 1000000
    holds err ' 0 lost'
    same "$(ask "SELECT count(*), sum(Open) FROM Block GROUP BY Thread")" \
        "1000000,0 1000000,0 1000000,0 1000000,0"
}

test_times_are_the_wall_clocks_with_either_clock_source() {
    for clock in counter monotonic; do
        before=$(date +%s%N)
        GRM_CLOCK=$clock trace "$PROGRAMS/by_hand" echo <<<"nap"
        same "$(ask "SELECT StartNs > $before AND StartNs + DurationNs < $(date +%s%N),
                     DurationNs >= 2000000 FROM Block")" 1,1
    done
}

test_ten_thousand_short_threads() {
    trace "$PROGRAMS/by_hand" short_threads 10000
    same "$(ask "SELECT count(*), count(DISTINCT Thread), sum(Open) FROM Block")" 10000,10000,0
}

test_the_last_event_before_a_sigkill_is_in_the_trace() {
    exits 137 grm run -o t.grm -- "$PROGRAMS/by_hand" killed 300000
    holds err ' 0 lost'
    same "$(ask "SELECT count(*) FROM Event WHERE Kind <> 'stall'")" 600002
    same "$(grm stream t.grm | tail -n 1 | cut -d' ' -f4-6)" "mark last words"
    same "$(ask "SELECT Name, Status, b.StartNs + DurationNs = EndNs FROM Block b
                 JOIN Process USING (Process) WHERE Open")" doomed,died,1
}

test_fork_wait_errno_and_closed_descriptors() {
    trace "$PROGRAMS/by_hand" forks
    same "$(ask "SELECT Rank, Name, count(*) FROM Block GROUP BY 1, 2")" \
        "0,parent,1 0,work,100000 1,work,3"
    same "$(ask "SELECT Sender, Receiver, Tag, Bytes, ReceiveNs > SendNs FROM Message")" 0,1,5,100,1
}

test_a_signal_handler_may_record() {
    trace "$PROGRAMS/by_hand" signals
    same "$(ask "SELECT sum(Kind = 'mark'), sum(Kind = 'end') FROM Event")" "$(<out)"
}

helper_of_job() {
    pgrep -P "$job" -x "$1"
}

test_a_stopped_monitor_costs_counted_events_and_no_hang() {
    start_echo_job
    monitor=$(helper_of_job grm-monitor)
    kill -STOP "$monitor"
    echo flood >&3
    eventually grep -q flood out
    kill -CONT "$monitor"
    end_echo_job
    lost=$(sed -n 's/.* \([0-9]*\) lost.*/\1/p' err)
    ((lost > 0))
    same "$(ask "SELECT count(*) + $lost FROM Event WHERE Kind IN ('begin', 'end')")" 4000004
}

test_the_job_outlives_its_monitor_or_its_server() {
    for helper in grm-monitor rgmad; do
        start_echo_job
        kill -KILL "$(helper_of_job $helper)"
        echo flood >&3
        end_echo_job
        holds out flood
        holds err 'was killed'
        same "$(ask "SELECT Name FROM Block LIMIT 1")" first
        rm lines t.grm
    done
}

test_a_process_that_outlives_the_command_is_reported() {
    mkfifo lines
    exec 3<>lines
    echo first >&3
    trace sh -c "'$PROGRAMS/by_hand' echo <lines 3>&- & until grep -q first out; do sleep 0.02; done"
    holds err 'the trace is incomplete: it lacks the last events of 1 processes'
    same "$(ask "SELECT Status, Name FROM Process JOIN Block USING (Process)")" unknown,first
}

test_system_and_exec() {
    trace "$PROGRAMS/by_hand" replaced
    same "$(ask "SELECT Program, Status, count(*) FROM Process JOIN Event USING (Process)
                 GROUP BY Process")" "by_hand,exited,1 again,exited,8"
}

test_a_program_with_no_descriptor_to_spare_runs_with_one_warning() {
    trace prlimit --nofile=20 "$PROGRAMS/by_hand" no_descriptors
    same "$(<out) $(grep -c 'is not traced: Too many open files' err)" "done 1"
}

test_containers_with_one_process_id_and_no_room_in_dev_shm() {
    unshare -rpfm true 2>/dev/null || skip "namespaces are not allowed"
    echo "mount -t tmpfs -o size=4k none /dev/shm; exec '$PROGRAMS/by_hand' flood \$1" >inside
    trace sh -c 'unshare -rpfm sh inside 10000 & unshare -rpfm sh inside 20000; wait'
    same "$(ask "SELECT Pid, Status, count(*) FROM Process JOIN Block USING (Process)
                 GROUP BY Process ORDER BY 3")" "1,exited,40000 1,exited,80000"
}

run_tests
