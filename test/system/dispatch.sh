#!/bin/bash
# The dispatcher, with tasks here and on engines.
# shellcheck disable=SC2016 # commands are expanded by the tasks
. test/support/sharing.bash

# dispatch LINE...: $WHERE has its options.
dispatch() {
    printf '%s\n' "$@" | timeout 30 rgma-grid dispatch --text "${WHERE[@]}"
}

# output_of COMPUTATION TASK: from the file out.
output_of() {
    sed -n "s/^$1 $2 DATA //p" out | tr -d '\n'
}

open_dispatcher() {
    mkfifo packets
    timeout 30 rgma-grid dispatch --text "${WHERE[@]}" <packets >out 2>err &
    dispatcher=$!
    exec 3>packets
}

on_an_engine() {
    start_grid
    service first engine engine --cores 4
    WHERE=(--engines)
}

carries_data() {
    exits 0 dispatch '1 1 NEWTASK tr a-z A-Z' '1 2 NEWTASK cat; echo oops >&2; exit 3' '2 1 NEWTASK cat' \
        '1 1 DATA one\n' '1 0 BROADCAST all\x00\\\n' '1 1 DONE'
    same "$(output_of 1 1) $(output_of 1 2) $(output_of 2 1)" 'ONE\nALL\x00\\\n all\x00\\\n '
    same "$(grep DONE out | sort | xargs) $(<err)" "1 1 DONE 0 1 2 DONE 3 2 1 DONE 0 oops"
}

meets_at_barriers_and_terminates() {
    open_dispatcher
    printf '%s\n' '1 1 NEWTASK rgma-grid barrier; echo through; sleep 60' '1 2 NEWTASK echo here; sleep 60' \
        '1 3 NEWTASK read x' '2 1 NEWTASK cat' '1 2 BARRIER' '1 2 BARRIER' >&3
    eventually grep -q here out
    same "$(grep -c 'BARRIER\|through' out)" 0
    echo '1 3 DONE' >&3
    eventually grep -q through out
    same "$(grep BARRIER out)" "1 0 BARRIER"
    printf '%s\n' '1 0 TERMINATE' '2 1 DATA alive' >&3
    exec 3>&-
    wait $dispatcher
    same "$(grep -A 2 '1 1 DONE' out | xargs) $(output_of 2 1)" "1 1 DONE 137 1 2 DONE 137 1 0 TERMINATE alive"
}

is_not_blocked_by_a_task_that_does_not_read() {
    open_dispatcher
    printf '%s\n' '1 1 NEWTASK rgma-grid barrier; wc -c' '1 2 NEWTASK cat' >&3
    for _ in {1..20}; do echo "1 1 DATA $(head -c 1000000 /dev/zero | tr '\0' x)"; done >&3
    echo '1 2 DATA free' >&3
    eventually grep -q free out
    exec 3>&-
    wait $dispatcher
    same "$(output_of 1 1)" '20000000\n'
}

test_data_here() { carries_data; }
test_barriers_here() { meets_at_barriers_and_terminates; }
test_unread_input_here() { is_not_blocked_by_a_task_that_does_not_read; }

test_data_on_an_engine() {
    on_an_engine
    carries_data
}

test_barriers_on_an_engine() {
    on_an_engine
    meets_at_barriers_and_terminates
}

test_unread_input_on_an_engine() {
    on_an_engine
    is_not_blocked_by_a_task_that_does_not_read
}

# head_of COMPUTATION TASK TYPE LENGTH
head_of() {
    for number; do
        printf '%b' "$(printf '\\x%02x' $((number & 255)) $((number >> 8 & 255)) $((number >> 16 & 255)) $((number >> 24)))"
    done
}

test_binary_packets_and_malformed_ones() {
    {
        head_of 1 2 0 4 && printf 'cat\0'
        head_of 1 2 99 3 && printf abc
        head_of 1 2 1 17000000 && head -c 17000000 /dev/zero
        head_of 1 2 1 2 && printf hi
        head_of 1 2 1 9 && printf cut
    } >packets
    exits 1 rgma-grid dispatch <packets
    tr -cd '[:print:]' <out >text
    holds text "the type must be.*at most 16 MB.*ends inside a packet"
    { head_of 1 2 3 1 && printf 0; } | cmp - <(tail -c 17 out)
    od -An -v -tx1 -w1000 out >bytes
    holds bytes "01 00 00 00 02 00 00 00 01 00 00 00 02 00 00 00 68 69"
}

test_a_malformed_line_harms_no_other() {
    exits 1 dispatch $'\xef\xbb\xbf1 1 newtask cat\r' '' '# a comment' 'one 1 DATA' '1 1 DATA \q' '1 1 NEWTASK cat' \
        '1 9 DATA x' '1 2 NEWTASK' '7 0 BROADCAST x' $'1 1 DATA fine\r' '1 1 DONE' '1 1 DATA late' \
        $'1 3 NEWTASK echo\r1 3 DONE'
    same "$(grep -c ERROR out) $(output_of 1 1)" "8 fine"
    refuses 2 "needs --engines" rgma-grid dispatch --cores 2
}

test_many_tasks_for_a_user_who_reads_late() {
    seq -f '1 %g NEWTASK head -c 30000 /dev/zero' 300 >packets
    rgma-grid dispatch --text --jobs 50 <packets | { sleep 0.3 && grep -c 'DONE 0'; } >out
    same "$(<out)" 300
}

test_packets_are_arrows() {
    printf '%s\n' '1 1 NEWTASK head -c 5' '1 2 NEWTASK head -c 5' '1 0 BROADCAST hello' >packets
    trace rgma-grid dispatch --text <packets
    holds err "3 processes, .* 0 lost, 0 unmatched"
    same "$(ask "SELECT Sender, Receiver, Bytes FROM Message WHERE Tag = 1 AND ReceiveNs > SendNs ORDER BY 1, 2")" \
        "0,1,5 0,2,5 1,0,5 2,0,5"
}

run_tests
