#!/bin/bash
# Jobs that publish to a site's server, and are watched from another site.
. test/support/hosts.bash
. test/support/shell.bash
. test/support/sites.bash
. test/support/spread.bash

make_sites 3
FIRST="CN=First User,O=Test"

# submit MILLISECONDS [OPTION]...: the job "ring" lands on node3, and publishes to site 1.
submit() {
    on node3 grm exec --server "$(url_of 1)" --job ring "${@:2}" -- \
        mpirun --oversubscribe -np 2 "$SPREAD" "$1" >sent 2>exec.err
}

# watch SITE FILE [OPTION]...
watch() {
    grm watch --server "$(url_of "$1")" -o "$2" "${@:3}" ring 2>"$2.err"
}

is_whole() {
    same "$(grm sql --format csv "$1" "SELECT count(*), sum(ReceiveNs >= SendNs),
        (SELECT count(*) FROM Block WHERE Name = 'nap') FROM Message" | tail -n +2)" \
        "$(awk '{ print $1 "," $1 "," $1 }' sent)"
}

has_naps() {
    answers "SELECT count(DISTINCT Rank) FROM Block WHERE Name = 'nap'" 2
}

jobs_at() {
    grm jobs --server "$(url_of "$1")" --format csv | tail -n +2 | cut -d, -f1,2
}

test_watchers_before_during_and_after_get_the_same() {
    start_sites 2
    watch 2 t.grm &
    before=$!
    eventually grep -q watching t.grm.err
    submit 60000 &
    eventually has_naps
    same "$(jobs_at 2)" ring,running
    watch 1 during.grm &
    eventually grep -q watching during.grm.err
    touch stop
    wait $before $!
    watch 2 after.grm
    for file in t during after; do is_whole $file.grm; done
    same "$(jobs_at 2)" "ring,exited with 0"
}

test_a_watcher_resumes_after_each_broken_link() {
    start_sites 2
    submit 60000 &
    watch 2 t.grm &
    eventually has_naps
    for host in node1 node2 node3; do
        cut_off $host
        on $host ss --kill --tcp dst 10.7.0.0/24 >/dev/null
        sleep 1
        reconnect $host
    done
    touch stop
    wait $!
    is_whole t.grm
}

test_a_job_outlives_its_sites_crash_and_the_watcher_is_told() {
    start_sites 2
    submit 60000 &
    job=$!
    watch 2 t.grm &
    watcher=$!
    eventually has_naps
    kill_site 1
    start_site 1
    sleep 1
    touch stop
    wait $job $watcher
    holds t.grm.err 'node1.* has stopped or restarted'
    same "$(ask "SELECT count(*) - count(DISTINCT TimeNs || Rank) FROM Event WHERE Name = 'truth'")" 0
    same "$(ask "SELECT count(*) FROM Block WHERE Name = 'MPI_Finalize'")" 2
    exits 1 watch 2 late.grm
    holds late.grm.err 'the trace is incomplete: [0-9]+ frames were lost'
}

test_only_those_with_whom_it_is_shared_see_a_job() {
    start_sites 2
    submit 100
    same "$(as second jobs_at 2)" ""
    grm share --server "$(url_of 1)" ring "CN=Second User,O=Test"
    same "$(as second jobs_at 2)" "ring,exited with 0"
    as second watch 2 t.grm --owner "$FIRST"
    is_whole t.grm
    grm share --server "$(url_of 2)" --revoke ring "CN=Second User,O=Test"
    same "$(as second jobs_at 1)" ""
}

test_revoking_a_grant_cuts_off_a_running_watcher() {
    start_sites 2
    grm share --server "$(url_of 1)" ring "CN=Second User,O=Test"
    submit 60000 &
    job=$!
    X509_USER_PROXY=$PKI/second.pem grm watch --server "$(url_of 2)" -o t.grm --owner "$FIRST" ring &
    eventually has_naps
    grm share --server "$(url_of 1)" --revoke ring "CN=Second User,O=Test"
    sleep 7
    touch stop
    wait $job
    watch 2 own.grm
    is_whole own.grm
    same "$(ask "SELECT count(*) FROM Event WHERE Name = 'MPI_Finalize'")" 0
}

test_a_job_with_no_server_is_spooled_whole() {
    submit 100
    holds exec.err 'they are in .*/ring.spool'
    is_whole ring.spool
}

test_traces_are_archived_for_psql() {
    start_sites 1
    mkdir vdb
    sed "s|</table>|<rule>:[DN] = 'CN=node2,O=Test':R</rule>&|g" "$BUILD/share/rgma/vdb/grm.xml" >vdb/grm.xml
    start_archiver 2 grm.Event --vdb-dir vdb
    submit 100
    watch 2 t.grm
    is_whole t.grm
    eventually prints "$(ask "SELECT count(*) FROM Event")" from_postgres "select count(*) from kept.grm_event"
}

run_tests
