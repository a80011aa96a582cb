#!/bin/bash
# Debian's PVM examples, unchanged, under a daemon that was started beforehand.
. test/support/shell.bash

start_daemon() {
    command -v pvmd || skip "PVM is not installed, and Debian no longer has it"
    export PVM_TMP=$PWD PVM_ALLOW_ROOT=1 PVM_ROOT=/usr/lib/pvm3
    echo 'localhost ep=/usr/bin' >hosts
    pvmd -nlocalhost hosts >daemon.log 2>&1 </dev/null &
    eventually test -s "pvmd.$UID"
}

test_a_master_and_the_tasks_that_it_spawns() {
    start_daemon
    master1 | sort >untraced
    trace master1
    same "$(sort out)" "$(<untraced)"
    holds err '^grm: 4 processes, [0-9]+ events, 0 lost, 0 unmatched$'
    same "$(ask "SELECT s.Program, r.Program, Tag, count(*) FROM Message
                 JOIN Process s ON s.Process = SenderProcess JOIN Process r ON r.Process = ReceiverProcess
                 WHERE ReceiveNs >= SendNs GROUP BY 1, 2, 3")" \
        "master1,slave1,0,3 slave1,master1,5,3 slave1,slave1,22,3"
    same "$(ask "SELECT Name FROM Block WHERE Process = 0 GROUP BY 1 ORDER BY min(StartNs)")" \
        "pvm_spawn pvm_mcast pvm_recv"
}

test_groups_barriers_and_reductions() {
    start_daemon
    printf '20\n4\n' | trace gexample
    holds err '^grm: 4 processes, [0-9]+ events, 0 lost, 0 unmatched$'
    same "$(ask "SELECT DISTINCT Name, count(*) FROM Collective GROUP BY Number")" pvm_barrier,4
    same "$(ask "SELECT count(*) > 0 FROM Block WHERE Name = 'pvm_reduce'")" 1
}

test_fortran() {
    start_daemon
    trace fmaster1
    holds err '^grm: [2-9] processes, [0-9]+ events, 0 lost, 0 unmatched$'
    same "$(ask "SELECT count(*) > 0 FROM Message")" 1
}

run_tests
