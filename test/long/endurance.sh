#!/bin/bash
. test/support/shell.bash

test_half_a_billion_events_are_all_there() {
    trace "$PROGRAMS/by_hand" flood 62500000
    same "$(ask "SELECT count(*) FROM Event WHERE Kind = 'end'")" 250000000
}

none_left() {
    ! grep -qs "GRM_JOB=killed-$$" /proc/[0-9]*/environ
}

test_a_thousand_killed_runs_leave_nothing() {
    mkdir tmp
    for run in $(seq 1000); do
        GRM_JOB=killed-$$ TMPDIR=$PWD/tmp grm run -o "$run.grm" -- "$PROGRAMS/by_hand" flood 100000 &
        sleep "0.0$((RANDOM % 5))$((RANDOM % 10))"
        kill -KILL $! || true
        wait $! || true
        [[ ! -e $run.grm ]] || grm sql "$run.grm" "SELECT count(*) FROM Block" >/dev/null
        rm -f "$run.grm"
    done 2>/dev/null
    eventually none_left
    same "$(ls -A tmp)" ""
}

run_tests
