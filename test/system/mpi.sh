#!/bin/bash
. test/support/shell.bash

# trace_mpi RANKS CASE
trace_mpi() {
    trace mpirun -np "$1" "$PROGRAMS/mpi" "$2"
    holds err "^grm: $1 processes, [0-9]+ events, 0 lost, 0 unmatched$"
    same "$(ask "SELECT count(*) FROM Message WHERE ReceiveNs >= SendNs IS NOT TRUE")" 0
}

test_hpcc_agrees_with_open_mpis_own_count() {
    cp "$SOURCE/test/support/hpccinf.txt" .
    # With its default all-to-all, Open MPI counts the collective's messages as the program's.
    trace mpirun -np 4 --mca pml_monitoring_enable 2 --mca pml_monitoring_enable_output 3 \
        --mca pml_monitoring_filename counts --mca coll_tuned_use_dynamic_rules 1 \
        --mca coll_tuned_alltoall_algorithm 2 hpcc
    holds hpccoutf.txt '^Success=1$'
    holds err '^grm: 4 processes, [0-9]+ events, 0 lost, 0 unmatched$'
    same "$(ask "SELECT count(*) FROM Message WHERE ReceiveNs >= SendNs IS NOT TRUE")" 0
    same "$(ask "SELECT count(*) > 10000 FROM Message")" 1
    same "$(ask "SELECT Sender, Receiver, sum(Bytes), count(*) FROM Message GROUP BY 1, 2")" \
        "$(awk '$1 == "E" { print $2 "," $3 "," $4 "," $6 }' counts.*.prof | sort | paste -sd ' ')"
}

test_the_ring_example() {
    trace mpirun -np 4 "$EXAMPLES/ring" 50
    same "$(<out)" "The token made 200 hops in 50 laps."
    same "$(ask "SELECT Sender, Receiver, count(*), sum(Bytes) FROM Message GROUP BY 1, 2")" \
        "0,1,50,400 1,2,50,400 2,3,50,400 3,0,50,400"
    same "$(ask "SELECT Rank, Program, Status, Host = '$HOSTNAME' FROM Process ORDER BY 1")" \
        "0,ring,exited,1 1,ring,exited,1 2,ring,exited,1 3,ring,exited,1"
    same "$(ask "SELECT count(*) FROM Event WHERE Rank IS NULL")" 0
    same "$(ask "SELECT Command LIKE 'mpirun -np 4 %', ExitStatus FROM Job")" 1,0
    same "$(ask "SELECT count(*), count(Name) FROM State")" 4,0
    same "$(ask "SELECT Host, OffsetNs FROM Clock")" "$HOSTNAME,0"
}

test_the_demo_finds_the_slow_rank() {
    cd "$SOURCE"
    "$SOURCE/examples/demo" "$BUILD" >"$OLDPWD/out" 2>&1
    cd "$OLDPWD"
    holds out '^\| relax +\| 800 '
    cp "$BUILD/demo.grm" t.grm
    same "$(ask "SELECT Rank FROM Block WHERE Name = 'relax' GROUP BY 1
                 ORDER BY sum(SelfNs) DESC LIMIT 1")" 2
}

test_every_form_of_wait_and_test() {
    trace_mpi 2 completions
    same "$(ask "SELECT Name, count(*) FROM Event WHERE Kind = 'receive' GROUP BY Tag, Name")" \
        "$(printf 'MPI_%s,20\n' Wait{,all,any,some} Test{,all,any,some} | paste -sd ' ')"
    same "$(ask "SELECT count(DISTINCT m.Bytes) FROM Message m JOIN Event e ON e.Bytes = m.Bytes
                 WHERE Kind = 'receive' AND TimeNs = ReceiveNs AND Request + 1 = m.Bytes")" 160
}

test_null_cancelled_persistent_freed_and_probed() {
    trace_mpi 2 oddities
    same "$(ask "SELECT Tag, Bytes, count(*) FROM Message GROUP BY 1, 2")" "1,4,2 2,16,6 3,30,2"
    same "$(ask "SELECT Tag, count(*) FROM Event WHERE Kind = 'cancel'")" 99,2
}

test_communicators_give_world_ranks_and_never_cross() {
    trace_mpi 4 communicators
    same "$(ask "SELECT Sender, Receiver, Bytes FROM Message ORDER BY ReceiveNs")" \
        "0,3,4 0,3,3 0,3,2 0,3,1"
    same "$(ask "SELECT c.Rank FROM CommMember c JOIN Message m USING (Comm) WHERE Bytes = 3
                 ORDER BY CommRank")" "3 2 1 0"
}

test_collectives() {
    trace_mpi 3 collectives
    same "$(ask "SELECT Number, Name, Root, Bytes, count(*) FROM Collective GROUP BY 1, 2, 3, 4")" \
        "0,MPI_Bcast,2,12,3 1,MPI_Allreduce,,16,3 2,MPI_Gather,1,5,3 3,MPI_Ialltoall,,12,3 4,MPI_Barrier,,0,3"
    same "$(ask "SELECT Rank, WaitNs > 0 FROM Collective WHERE Number = 4 ORDER BY 1")" "0,0 1,1 2,1"
    same "$(ask "SELECT count(*) FROM Message")" 0
}

test_failed_polls_fold_and_work_between_them_is_not_waiting() {
    trace_mpi 1 polls
    same "$(ask "SELECT sum(Calls), count(*) < 5000 FROM Block WHERE Name = 'MPI_Iprobe'")" 100000,1
    same "$(ask "SELECT count(*), 2 * sum(DurationNs) < max(StartNs) - min(StartNs)
                 FROM Block WHERE Name = 'MPI_Improbe'")" 10,1
}

test_a_killed_rank_leaves_its_last_event() {
    exits 137 grm run -o t.grm -- mpirun -np 2 "$PROGRAMS/mpi" killed
    same "$(ask "SELECT Kind, Name FROM Event WHERE Rank = 1 ORDER BY TimeNs DESC LIMIT 1")" \
        end,MPI_Ssend
    same "$(ask "SELECT Status FROM Process")" "died died"
    same "$(ask "SELECT Rank, Name FROM Block WHERE Open")" 0,MPI_Recv
    same "$(ask "SELECT Name FROM State WHERE Rank = 0")" MPI_Recv
}

test_two_mpiruns_are_two_worlds() {
    trace sh -c "mpirun -np 2 '$EXAMPLES/ring' 3 && mpirun -np 2 '$EXAMPLES/ring' 5"
    holds err '4 processes, [0-9]+ events, 0 lost, 0 unmatched'
    same "$(ask "SELECT count(*) FROM Message GROUP BY World ORDER BY 1")" "6 10"
}

test_a_job_with_an_untraced_rank_runs_and_counts_what_is_unmatched() {
    trace mpirun -np 1 "$EXAMPLES/ring" 4 : -np 1 env -u LD_PRELOAD "$EXAMPLES/ring" 4
    holds err '1 processes, [0-9]+ events, 0 lost, 8 unmatched'
}

run_tests
