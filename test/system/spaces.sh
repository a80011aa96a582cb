#!/bin/bash
# Tuple spaces, from the shell and from C.
. test/support/sharing.bash

TUPLES=$PROGRAMS/tuples

# start_space [OPTION]...
start_space() {
    [[ -d job ]] || start_grid
    service first space space --data part "$@" s
}

test_templates_and_words() {
    start_space
    words=(job -7 2.0 1e+30 007 'two words' text:12 'text:?' 'text:a\tb' text: hex:00ff é)
    rgma-grid put s "${words[@]}"
    rgma-grid put s job 1
    rgma-grid put s job 2.5
    same "$(rgma-grid read s job '?integer' '?real' '?' '?text' '?' '?' '?' '?' '?' '?bytes' '?')" \
        "$(IFS=$TAB && echo "${words[*]}")"
    same "$(rgma-grid take s '?' '?real')" "job${TAB}2.5"
    exits 1 rgma-grid take --wait 0.1 s job 1.0
    exits 1 rgma-grid read --wait 0 s/nested job 1
    eventually gives '"job, 1"' "SELECT Fields FROM grid.Tuple WHERE Number > 1"
    same "$(as second rows "SELECT Name, Tuples, (SELECT count(*) FROM grid.Tuple) FROM grid.Space")" s,2,0

    refuses 2 "field 2 is a wildcard" rgma-grid put s job '?'
    refuses 2 '\?txt is not \?' rgma-grid take s '?txt'
    refuses 2 "pairs of hexadecimal" rgma-grid put s hex:f
    refuses 2 "cannot name a space" rgma-grid put 's/../x' 1
    refuses 2 "is not a lease" rgma-grid finish s job
    refuses 1 "running in part already" rgma-grid space --data part s
    "$TUPLES" make_mistakes
}

test_each_who_waits_gets_a_tuple_of_their_own() {
    start_space
    for turn in 1 2; do
        rgma-grid take s '?' >"got$turn" &
        eventually gives $turn "SELECT Waiting FROM grid.Space"
    done
    rgma-grid put s a
    rgma-grid put s b
    eventually [ -s got1 ]
    eventually [ -s got2 ]
    same "$(sort got1 got2 | xargs)" "a b"
}

test_a_lease_ends_with_its_time_or_its_worker() {
    start_space
    rgma-grid put s task 1
    read -r late _ < <(rgma-grid take --lease 0.3 s task '?')
    read -r lease _ < <(rgma-grid take --lease 0.3 s task '?')
    rgma-grid renew --lease 60 s "$lease"
    exits 1 rgma-grid finish s "$late" result late
    exits 1 rgma-grid read --wait 0.5 s '?' '?'
    rgma-grid release s "$lease"

    "$TUPLES" hold_a_lease >holding &
    eventually [ -s holding ]
    crash $!
    read -r lease _ < <(rgma-grid take --wait 5 --lease 60 s task '?')
    crash "$started"
    start_space
    exits 1 rgma-grid read --wait 0 s '?' '?'
    rgma-grid finish s "$lease" result once
    exits 1 rgma-grid finish s "$lease" result twice
    same "$(rgma-grid take s '?' '?')" "result${TAB}once"
    exits 1 rgma-grid read --wait 0 s '?' '?'
}

test_access_rules() {
    start_space --allow-put "$SECOND" --allow-read "CN=localhost,O=Test"
    as second rgma-grid put --owner "$FIRST" s given
    refuses 2 "$SECOND may not read" as second rgma-grid read --owner "$FIRST" s '?'
    refuses 2 "may not put" as host rgma-grid put --owner "$FIRST" s x
    refuses 2 "may not take" as host rgma-grid take --owner "$FIRST" s '?'
    same "$(as host rgma-grid read --owner "$FIRST" s '?')" given
    issue third "/O=Test/CN=Third User" ca basicConstraints=CA:FALSE
    refuses 2 "$FIRST does not serve CN=Third User" as third rgma-grid read --owner "$FIRST" s '?'
    service second twin space --data twin --allow '*' s
    rgma-grid put s private
    exits 1 as second rgma-grid read --wait 0 s private
}

test_a_space_is_spread_over_parts_and_nested() {
    start_space
    service first other space --data other s
    service first inner space --data inner s/inner
    "$TUPLES" put_tasks 20
    rgma-grid put s/inner/deep x
    eventually gives "10 10 1" "SELECT Tuples FROM grid.Space ORDER BY Name"
    "$TUPLES" work &
    same "$("$TUPLES" collect 20 | sort -n | xargs)" "$(seq -s ' ' 20)"
    wait $!
    same "$(rgma-grid take s/inner/deep '?')" x
}

test_it_holds_more_than_its_memory_and_keeps_to_its_quota() {
    start_space --quota 120
    "$TUPLES" put_large 100
    (($(awk '/^VmHWM/ { print $2 }' "/proc/$started/status") < 50000))
    exits 3 "$TUPLES" put_large 30
    holds err "quota of 120 MB"
}

test_the_mandelbrot_farm_survives_a_killed_worker() {
    start_grid
    "$SOURCE/examples/grid/farm" "$BUILD"
    service first space space --data alone mandelbrot
    "$EXAMPLES/grid/mandelbrot" worker &
    "$EXAMPLES/grid/mandelbrot" master | cmp - mandelbrot.pgm
}

run_tests
