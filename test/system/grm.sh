#!/bin/bash
. test/support/shell.bash

test_run_passes_on_input_output_and_status() {
    exits 3 grm run -o t.grm -- sh -c 'cat; exit 3' <<<hello
    same "$(<out)" hello
    holds err '^grm: server unix:'
    holds err '^grm: no event was recorded'
    holds err '^grm: 0 processes, 0 events, 0 lost, 0 unmatched$'
    same "$(stat -c %a t.grm)" 600
}

test_run_passes_on_signals() {
    start_echo_job
    kill -TERM "$job"
    exits 143 wait "$job"
    same "$(ask "SELECT ExitStatus FROM Job")" 143
}

test_run_names_a_new_file_itself() {
    grm run -- true
    grm run -- true
    same "$(find . -name 'trace-*-*.grm' | wc -l)" 2
}

test_run_refuses_in_one_line_and_keeps_an_earlier_trace() {
    echo precious >t.grm
    refuses 127 'nonesuch: command not found' grm run -o t.grm -- nonesuch
    refuses 126 'Permission denied' grm run -o t.grm -- ./t.grm
    refuses 125 'cannot reach the server' grm run -o t.grm --server unix:/nowhere -- true
    same "$(<t.grm)" precious
    refuses 125 'cannot write missing/t.grm: No such file' grm run -o missing/t.grm -- touch ran
    refuses 125 'cannot write \.: Is a directory' grm run -o . -- touch ran
    refuses 125 'the command is missing' grm run
    refuses 127 'not found' grm run -- nonesuch
    same "$(echo *)" "err out t.grm"
}

test_two_jobs_cannot_write_one_file() {
    start_echo_job
    refuses 125 'another job is being traced into it' grm run -o t.grm -- true
    end_echo_job
}

test_a_full_disk_does_not_stop_the_job() {
    (
        ulimit -f 2048
        trace "$PROGRAMS/by_hand" flood 3000000
    )
    holds err 'the job goes on, and the trace stops here'
    same "$(ask "SELECT count(*) > 0 FROM Event")" 1
}

test_readers_refuse_in_one_line() {
    trace true
    echo "Some notes, and no trace" >notes
    refuses 1 'syntax error' grm sql t.grm "SELEC 1"
    refuses 1 'no such table: Blocks' grm sql t.grm "SELECT * FROM Blocks"
    refuses 1 'only SELECT' grm sql t.grm "DROP TABLE Event"
    refuses 1 'aggregates' grm sql --follow t.grm "SELECT count(*) FROM Event"
    refuses 2 'xml' grm sql --format xml t.grm "SELECT 1"
    refuses 2 'no such command' grm walk
    for file in notes missing .; do
        refuses 1 "$file" grm sql "$file" "SELECT 1"
        refuses 1 "$file" grm stream "$file"
        refuses 1 "$file" grm view "$file"
    done
}

test_nothing_is_left_even_if_grm_run_is_killed() {
    mkdir tmp
    shared_memory=$(ls /dev/shm)
    for signal in TERM KILL; do
        TMPDIR=$PWD/tmp start_echo_job
        children=$(pgrep -P "$job")
        same "$(wc -w <<<"$children")" 3
        kill -$signal "$job"
        end_echo_job || true
        for child in $children; do eventually is_gone "$child"; done
        same "$(ask "SELECT Name FROM Block")" first
        rm lines t.grm
    done
    same "$(ls -A tmp)" ""
    same "$(ls /dev/shm)" "$shared_memory"
}

test_follow_and_stream_print_while_the_job_runs() {
    start_echo_job
    grm sql --follow --format csv t.grm "SELECT Name FROM Block WHERE Name <> 'dull'" >rows 3>&- &
    grm stream t.grm >events 3>&- &
    printf 'dull\nsecond\n' >&3
    eventually grep -q second rows
    eventually grep -q 'end second' events
    same "$(ask "SELECT Status FROM Process")" running
    end_echo_job
    wait
    same "$(paste -sd ' ' rows)" "Name first second"
}

test_stream_is_in_order_of_time() {
    trace "$PROGRAMS/by_hand" flood 50000
    grm stream t.grm >events
    sort -c -s -k1,1 events
    same "$(grep -c -e ' begin ' -e ' end ' events)" 400000
}

test_text_stays_text_in_every_format() {
    printf '%s\n' '=cmd()' 'a,"b"' $'\e[31m' $'\xff' '' '-1' '漢' >names
    GRM_JOB="it's a job" trace "$PROGRAMS/by_hand" echo <names
    same "$(ask "SELECT Name FROM Block")" "'=cmd() \"a,\"\"b\"\"\" "$'\e[31m \xff'' "" -1 漢'
    same "$(grm sql --format json t.grm "SELECT Name FROM Block" | jq -ac .Name | paste -sd ' ')" \
        '"=cmd()" "a,\"b\"" "\u001b[31m" "\ufffd" "" "-1" "\u6f22"'
    grm sql t.grm "SELECT Name, Rank FROM Block" >grid
    holds grid '^\| \\x1b\[31m \| NULL \|$'
    holds grid '^\| 漢       \| NULL \|$'
    same "$(grm stream t.grm | grep -c $'\e' || true)" 0
    same "$(ask "SELECT DISTINCT Job FROM Event")" "it's a job"
}

test_two_jobs_on_one_named_server_stay_apart() {
    rgmad --data data 2>log &
    eventually grep -q listening log
    refuses 1 'another server is using' rgmad --data data
    SERVER=unix:$PWD/data/rgmad.sock start_echo_job
    grm run -o other.grm --server "unix:$PWD/data/rgmad.sock" -- "$EXAMPLES/threads" 3>&-
    end_echo_job
    same "$(ask "SELECT Name FROM Block")" first
    mv other.grm t.grm
    same "$(ask "SELECT count(*) FROM Block")" 41
}

test_an_installed_tree_can_be_moved() {
    env -u MAKEFLAGS make -s -C "$SOURCE" install prefix="$PWD/first" >/dev/null
    mv first "moved tree"
    ln -s "moved tree" link
    read -ra flags <<<"$(PKG_CONFIG_PATH=$PWD/link/lib/pkgconfig pkg-config --cflags --libs grmtrace)"
    cc -pthread "$SOURCE/examples/threads.c" "${flags[@]}" -o threads
    "moved tree/bin/grm" run -o t.grm -- sh -c "./threads && mpirun -np 2 '$EXAMPLES/ring'"
    same "$(ask "SELECT Program FROM Process ORDER BY 1")" "ring ring threads"
}

test_the_libraries_link_only_what_they_may() {
    needs() { objdump -p "$BUILD/lib/$1" | awk '$1 == "NEEDED" && $2 !~ /^ld-/ { print $2 }'; }
    same "$(needs libgrmtrace.so)" libc.so.6
    same "$(needs grm/libgrm-preload.so | xargs)" "libgrmtrace.so.0 libc.so.6"
    same "$(needs librgma.so | grep -c -e sqlite -e libpq || true)" 0
    same "$(nm -D --defined-only "$BUILD/lib/librgma.so" | grep -vc ' RGMA' || true)" 0
}

test_the_monitors_keep_their_connections() {
    strace -f -e trace=connect -o calls grm run -o t.grm -- sleep 1 2>err
    (($(grep -c 'connect(.*"/proc/' calls) < 8))
}

run_tests
