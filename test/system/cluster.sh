#!/bin/bash
# grm run on several hosts.
. test/support/hosts.bash
. test/support/shell.bash
. test/support/slurm.bash
. test/support/spread.bash

make_hosts 3
mpicc.mpich -g -I. test/jobs/spread.c "${GRMTRACE[@]}" -o "$SPREAD-mpich"
THREE=(mpirun --host "head,node1,node2")

# is_whole HOSTS: the trace has each message that the job says it sent, and none before its send.
is_whole() {
    holds err ' 0 lost, 0 unmatched'
    same "$(ask "SELECT count(*), sum(ReceiveNs >= SendNs) FROM Message")" \
        "$(awk '{ print $1 "," $1 }' out)"
    same "$(ask "SELECT DISTINCT Host FROM Process WHERE Status = 'exited' ORDER BY 1")" "$1"
}

start_job() {
    grm run -o t.grm "$@" >out 2>err &
    job=$!
}

end_job() {
    touch stop
    wait "$job"
}

has_naps_of() {
    answers "SELECT count(DISTINCT Rank) FROM Block WHERE Name = 'nap'" "$1"
}

monitor_on() {
    ps -o pid=,comm= -p "$(ip netns pids "$1" | paste -sd ,)" | awk '$2 == "grm-monitor" { last = $1 } END { print last }'
}

has_no_monitor() {
    [[ -z $(monitor_on "$1") ]]
}

test_open_mpi_needs_no_flag_and_keeps_the_users_own() {
    OWN=mine trace "${THREE[@]}" -x OWN -x LD_PRELOAD=libm.so.6 "$SPREAD" 200
    is_whole "head node1 node2"
    holds out ' mine$'
    holds err "clock is corrected to within"
    holds <(grm report t.grm) '^\| node1 '
    OWN=mine trace "${THREE[@]}" --mca mca_base_env_list OWN -np 1 "$SPREAD" 50 : -np 2 "$SPREAD" 50
    is_whole "head node1 node2"
    holds out ' mine$'
    mkdir .openmpi
    echo "mca_base_env_list = OWN=kept" >.openmpi/mca-params.conf
    HOME=$PWD trace "${THREE[@]}" "$SPREAD" 50
    is_whole "head node1 node2"
    holds out ' kept$'
    same "$(echo *)" "err out t.grm"
    eventually has_no_monitor node1
}

test_mpich() {
    UCX_TLS=tcp,self trace mpirun.mpich -launcher ssh -launcher-exec "$HOSTS_FOLDER/ssh" -hosts node1,node2 "$SPREAD-mpich" 200
    is_whole "node1 node2"
}

test_a_script_needs_listen_and_is_told() {
    echo "${THREE[*]} $SPREAD 50" >script
    trace sh script
    holds err 'on other hosts is not traced; for that, add --listen'
    exits 0 grm run -o t.grm --listen -- sh script
    is_whole "head node1 node2"
}

test_it_listens_only_when_needed_and_lets_no_stranger_in() {
    same "$(grm run -o /dev/null -- ss -Hltn 2>err)" ""
    eventually has_no_monitor node1
    start_job -- "${THREE[@]}" "$SPREAD" 60000
    eventually has_naps_of 3

    ticket=$(tr '\0' '\n' <"/proc/$(monitor_on node1)/environ" | grep ^GRM_TICKET)
    token=$(grep -oP '/token:\K\w+' <<<"$ticket")
    url=https://head:$(grep -oP '10.7.0.1%3A\K\d+' <<<"$ticket")/R-GMA/RGMAService/getSubject
    same "$(cat /proc/[0-9]*/cmdline | grep -cf <(echo "$token"))" 0
    holds <(on node3 curl -sk "$url") 'needs a token'
    holds <(on node3 curl -sk "$url" -H "Authorization: Bearer ${token//[0-7]/8}") 'token is unknown'
    holds <(on node3 curl -sk "$url" -H "Authorization: Bearer $token") 'unix:.*@head'
    same "$(ps -o ppid=,sid= -p "$(monitor_on node1)" | awk -v own="$(ps -o sid= $$)" '{ print $1, $2 == own }')" "1 0"
    end_job
    is_whole "head node1 node2"
}

# The mean error of each host's times, and the bound that the trace gives. A thread may lose the CPU
# between reading the true time and recording it, so only the quicker half count.
clock_errors() {
    ask "SELECT Host, abs(avg(miss)) <= ErrorNs + 2000 FROM (SELECT Process,
         (TimeNs - Value + 1800e9) % 3600e9 - 1800e9 AS miss, ntile(2) OVER (PARTITION BY Process
         ORDER BY TimeNs % 3600000000000 - Value) AS half FROM Event WHERE Name = 'truth')
         JOIN Process p USING (Process) JOIN (SELECT Monitor, (SELECT max(ErrorNs) FROM Clock) * 2
         AS ErrorNs FROM Clock) USING (Monitor) WHERE half = 1 GROUP BY 1 ORDER BY 1"
}

test_clocks_that_are_hours_off_drift_and_step() {
    spoil_clocks "10800 100 0" "-25200 -100 600"
    trace "${THREE[@]}" ./wrong "$SPREAD" 4000
    is_whole "head node1 node2"
    same "$(clock_errors)" "head,1 node1,1 node2,1"
    same "$(ask "SELECT Host, round(OffsetNs / 36e11), round(Drift * 1e4), ErrorNs < 1e6 FROM Clock
                 WHERE Host = 'node1'")" "node1,-3.0,-1.0,1"
    same "$(ask "SELECT min(DurationNs) >= 2e6 FROM Block WHERE Name = 'nap'")" 1
    same "$(ask "SELECT max(abs(p.StartNs - j.StartNs)) < 10e9, max(abs(SinceNs - j.EndNs)) < 10e9
                 FROM Process p JOIN State USING (Process), Job j")" 1,1
    grm stream t.grm | cut -d ' ' -f 1 | sort -cn
}

test_clocks_over_a_jittery_link() {
    spoil_clocks "3600 100 0" "0 0 0"
    on node1 tc qdisc add dev eth0 root tbf rate 20mbit burst 4k latency 20ms
    # shellcheck disable=SC2016
    on node1 timeout 20 bash -c 'while [ ! -e stop ]; do
        head -c $((RANDOM % 30000)) /dev/zero >/dev/udp/10.7.0.1/9; sleep 0.01; done' 2>/dev/null &
    trace "${THREE[@]}" ./wrong "$SPREAD" 3000
    touch stop
    on node1 tc qdisc del dev eth0 root
    is_whole "head node1 node2"
    same "$(clock_errors)" "head,1 node1,1 node2,1"
}

# The job's own messages still pass.
block_server() {
    on "$1" ip rule "$2" dport 4711 blackhole
}

test_with_no_route_to_the_server_the_spool_makes_the_trace_whole() {
    spoil_clocks "0 1000 0" "0 0 0"
    block_server node1 add
    start_job --listen=:4711 -- "${THREE[@]}" ./wrong "$SPREAD" 60000
    eventually has_naps_of 3
    same "$(stat -c %a t.grm.spool t.grm.spool/*)" $'700\n600'
    end_job
    block_server node1 del
    is_whole "head node1 node2"
    holds err 'the clocks of 1 hosts were never compared'
    [[ ! -e t.grm.spool ]]
}

test_a_link_that_breaks_and_returns_loses_and_doubles_nothing() {
    start_job --listen=:4711 -- "${THREE[@]}" "$SPREAD" 60000
    eventually has_naps_of 3
    block_server node2 add
    eventually [ -d t.grm.spool ]
    block_server node2 del
    eventually [ ! -d t.grm.spool ]
    end_job
    is_whole "head node1 node2"
}

test_readers_take_in_the_spool_when_grm_run_is_killed() {
    start_job -- sh -c "${THREE[*]} $SPREAD 60000; touch ended"
    eventually has_naps_of 3
    kill -KILL "$job"
    sleep 0.5
    touch stop
    eventually [ -e ended ]
    same "$(ask "SELECT Host FROM Process WHERE Status = 'exited' AND Host <> 'head' ORDER BY 1")" "node1 node2"
    same "$(ask "SELECT count(*) FROM Block WHERE Name = 'MPI_Finalize' AND Rank > 0")" 2
}

test_a_killed_rank_on_another_host_keeps_its_events() {
    start_job -- "${THREE[@]}" "$SPREAD" 60000
    eventually has_naps_of 3
    kill -KILL "$(ask "SELECT Pid FROM Process WHERE Host = 'node2'")"
    exits 137 wait "$job"
    same "$(ask "SELECT DISTINCT Status FROM Process WHERE Host = 'node2'")" died
    same "$(ask "SELECT count(*) FROM Process WHERE EndNs IS NULL")" 0
}

# The copy grows as the file would on a file system that shows no other host's locks.
test_another_host_follows_the_growing_file() {
    start_job -- "${THREE[@]}" "$SPREAD" 60000
    eventually has_naps_of 3
    tail -c +1 -f -s 0.05 --pid "$job" t.grm >copy.grm &
    eventually [ -s copy.grm ]
    holds <(on node3 grm hang copy.grm) '^No deadlock was found\.$'
    on node3 grm stream copy.grm >events 2>warnings &
    reader=$!
    sleep 0.5
    end_job
    wait "$reader"
    same "$(wc -l <events),$(<warnings)" "$(ask "SELECT count(*) FROM Event"),"
}

bytes_from() {
    on "$1" ss -Htin dport = 4711 | grep -oP 'bytes_sent:\K\d+' | awk '{ sum += $1 } END { print sum }'
}

test_semi_online_sends_events_only_when_asked() {
    start_job --listen=:4711 --semi-online -- "${THREE[@]}" "$SPREAD" 60000
    eventually answers "SELECT count(*) FROM Clock" 3
    sleep 1
    before=$(bytes_from node1)
    sleep 1
    same "$(bytes_from node1) $(ask "SELECT count(*) FROM Event")" "$before 0"
    on node3 grm collect t.grm
    has_naps_of 3
    count=$(ask "SELECT count(*) FROM Event")
    sleep 0.5
    same "$(ask "SELECT count(*) FROM Event")" "$count"
    end_job
    is_whole "head node1 node2"
}

state_of_rank() {
    [[ $(ps -o state= -p "$(ask "SELECT Pid FROM Process WHERE Rank = $1")") == "$2" ]]
}

test_held_processes_go_on_and_the_pause_counts_for_nothing() {
    start_job --listen=:4711 --hold -- "${THREE[@]}" "$SPREAD" 60000
    eventually answers "SELECT count(*) FROM Clock" 3
    until grm collect t.grm && has_naps_of 3; do sleep 0.1; done

    # A host that answers late keeps the others waiting.
    slow=$(monitor_on node2)
    kill -STOP "$slow"
    grm collect t.grm &
    eventually state_of_rank 1 T
    kill -KILL $!
    kill -CONT "$slow"
    sleep 0.3
    kill -STOP "$slow"
    grm collect t.grm &
    eventually state_of_rank 1 T
    sleep 1
    kill -CONT "$slow"
    wait $!
    end_job
    is_whole "head node1 node2"
    same "$(ask "SELECT max(Value) > 1e9 FROM Event WHERE Kind = 'stall' AND Name = 'collection' AND Rank = 1")" 1
    same "$(ask "SELECT max(DurationNs) > 1e9, max(SelfNs) < 5e8 FROM Block WHERE Rank = 1 AND Name NOT LIKE '%Init'")" 1,1
    sql="SELECT EndNs - StartNs - (SELECT sum(SelfNs) FROM Profile WHERE Rank = 1) > 1e9 FROM Process WHERE Rank = 1"
    same "$(ask "$sql")" 1
}

test_held_processes_go_on_when_their_monitor_or_the_main_one_dies() {
    start_job --hold -- sh -c "${THREE[*]} $SPREAD 60000; touch ended"
    eventually answers "SELECT count(*) FROM Clock" 3
    until grm collect t.grm && has_naps_of 3; do sleep 0.1; done
    first=$(monitor_on node1) slow=$(monitor_on node2)
    kill -STOP "$slow"
    grm collect t.grm &
    eventually state_of_rank 1 T
    kill -KILL "$first" "$job"
    kill -CONT "$slow"
    touch stop
    eventually [ -e ended ]
}

test_srun_with_any_export_and_in_a_batch_job() {
    start_slurm
    program=("$PROGRAMS/by_hand" flood 100)
    trace srun -N 2 "${program[@]}"
    holds err '2 processes, 1600 events, 0 lost'
    trace srun -N 2 -p test --export=OWN=mine /bin/sh -c "echo \$OWN \$0; ${program[*]}" --export=kept
    holds err '2 processes, 1600 events, 0 lost'
    same "$(uniq out)" "mine --export=kept"
    trace srun -N 2 --export NONE "${program[@]}"
    holds err '2 processes, 1600 events, 0 lost'

    printf '%s\n' '#!/bin/sh' "srun -n 2 ${program[*]}; srun -n 2 ${program[*]}" >steps
    sbatch -W -Q -N 2 -o err --export=PATH --wrap "grm run -o t.grm -- sh steps"
    holds err '4 processes, 3200 events, 0 lost'
    same "$(ask "SELECT DISTINCT Host FROM Process ORDER BY 1")" "node1 node2"
}

run_tests
