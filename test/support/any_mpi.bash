# shellcheck shell=bash
# Tests that hold for every MPI. Set MPI to the suffix of its commands first.
. test/support/shell.bash

JOBS=$(mktemp -d)
for job in mpi random_mpi; do
    (cd "$SOURCE" && "mpicc.$MPI" -g -O1 -w -I. "test/jobs/$job.c" "${GRMTRACE[@]}" -o "$JOBS/$job")
done

# trace_whole RANKS COMMAND...
trace_whole() {
    trace "mpirun.$MPI" -np "$@"
    holds err "^grm: $1 processes, [0-9]+ events, 0 lost, 0 unmatched$"
    same "$(ask "SELECT count(*) FROM Message WHERE ReceiveNs >= SendNs IS NOT TRUE")" 0
}

# trace_mpi RANKS CASE
trace_mpi() {
    trace_whole "$1" "$JOBS/mpi" "$2"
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

test_a_refused_or_cancelled_send_is_no_message() {
    trace_mpi 1 withdrawn_sends
    (($(<out))) && sizes="1 3" || sizes="1 2 3"
    same "$(ask "SELECT Bytes FROM Message ORDER BY ReceiveNs")" "$sizes"
    same "$(ask "SELECT count(*) - 1 FROM Event WHERE Kind = 'cancel'")" "$(<out)"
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
    grm run -o t.grm -- "mpirun.$MPI" -np 2 "$JOBS/mpi" killed >out 2>err && fail "it was not killed"
    same "$(ask "SELECT Kind, Name FROM Event WHERE Rank = 1 ORDER BY TimeNs DESC LIMIT 1")" \
        end,MPI_Ssend
    same "$(ask "SELECT Status FROM Process")" "died died"
    same "$(ask "SELECT Rank, Name FROM Block WHERE Open")" 0,MPI_Recv
    same "$(ask "SELECT Name FROM State WHERE Rank = 0")" MPI_Recv
}

test_two_mpiruns_at_once_are_two_worlds() {
    trace sh -c "for case in oddities callback; do mpirun.$MPI -np 2 '$JOBS/mpi' \$case & sleep 0.2; done; wait"
    holds err '4 processes, [0-9]+ events, 0 lost, 0 unmatched'
    same "$(ask "SELECT count(*) FROM Message GROUP BY World ORDER BY 1")" "2 10"
}

test_requests_that_another_thread_completes() {
    trace_mpi 2 handed_over
    same "$(ask "SELECT Thread, count(*), sum(Bytes = Request) FROM Event WHERE Kind = 'receive'")" 1,40,40
}

test_neighbourhood_collectives() {
    trace_mpi 3 neighbours
    same "$(ask "SELECT Name, Bytes, count(*) FROM Collective GROUP BY Comm, Number")" \
        "MPI_Neighbor_alltoall,24,3 MPI_Ineighbor_allgather,5,3"
    same "$(ask "SELECT Sender, Receiver, Bytes FROM Message ORDER BY 1")" "0,1,9 1,2,9 2,0,9"
}

test_one_sided_calls_and_files_have_their_bytes_and_nothing_inside() {
    trace_mpi 2 windows_and_files
    same "$(ask "SELECT substr(Name, 5), Bytes FROM Block WHERE Rank = 1 ORDER BY StartNs")" \
        "Init, Win_allocate, Win_fence, Put,12 Win_fence, Win_lock, Rget_accumulate,8 Wait, \
Win_unlock, Win_free, File_open, File_write_at_all,80 File_iread_at,7 Wait, File_close, Finalize,"
    same "$(ask "SELECT count(*) FROM Collective")" 0
}

test_a_message_of_over_two_gigabytes() {
    trace_mpi 2 over_two_gigabytes
    same "$(ask "SELECT Bytes FROM Event WHERE Kind IN ('send', 'receive')")" "2162688000 2162688000"
}

test_calls_from_a_callback_are_traced() {
    trace_mpi 2 callback
    same "$(ask "SELECT Name, Depth FROM Block WHERE Rank = 0 ORDER BY StartNs")" \
        "MPI_Init,0 MPI_Finalize,0 MPI_Sendrecv,1"
}

test_each_fortran_binding_gives_every_call_once_with_its_line() {
    local binding calls
    cp "$SOURCE/test/jobs/bindings.F90" .
    calls=$(grep -n 'call MPI_' bindings.F90 | grep -v Comm_rank |
        sed -E 's/^([0-9]+): *call (\w+).*/\2,bindings.F90:\1/' | paste -sd ' ')
    for binding in MPIF_H USE_MPI USE_MPI_F08; do
        "mpifort.$MPI" -g "-D$binding" bindings.F90 -o bindings
        trace_whole 2 ./bindings
        same "$(<out)" 14
        # gfortran records no line for some calls through an interface.
        [[ $binding == MPIF_H ]] || calls=$(sed -E 's/(Init|close|Finalize),\S*/\1,\\S+/g' <<<"$calls")
        ask "SELECT Name, Site FROM Block WHERE Rank = 1 ORDER BY StartNs" >sites
        holds sites "^$calls$"
        same "$(ask "SELECT count(*) FROM Block WHERE Site = 'bindings.F90:2'")" 0
        same "$(ask "SELECT Tag, Bytes, count(*) FROM Message GROUP BY 1, 2")" "5,8,2 6,4,2"
    done
}

test_another_tool_still_gets_its_calls() {
    cat >tool.c <<'END'
#include <mpi.h>
#include <stdio.h>
int MPI_Barrier(MPI_Comm comm) { puts("the tool ran"); return PMPI_Barrier(comm); }
END
    "mpicc.$MPI" -shared -fPIC tool.c -o libtool.so
    "mpicc.$MPI" -g -w "-I$SOURCE" "$SOURCE/test/jobs/mpi.c" "$PWD/libtool.so" -o job
    trace_whole 1 ./job polls
    same "$(<out)" "the tool ran"
    same "$(ask "SELECT Site LIKE '%mpi.c:%' FROM Block WHERE Name = 'MPI_Barrier'")" 1
}

test_a_private_library_that_makes_tail_calls() {
    "mpicc.$MPI" -O2 -shared -fPIC -x c - -o plugin.so <<'END'
#include <mpi.h>
int start(void) { return MPI_Init(0, 0); }
int stop(void) { return MPI_Finalize(); }
END
    trace_whole 2 python3 -c 'import ctypes; plugin = ctypes.CDLL("./plugin.so"); exit(plugin.start() or plugin.stop())'
    same "$(ask "SELECT Name FROM Block WHERE Rank = 1 ORDER BY StartNs")" "MPI_Init MPI_Finalize"
}

test_random_programs_give_exactly_their_messages() {
    local seed threads
    for seed in $(seq "${SEED:-1}" $((${SEED:-1} + ${ROUNDS:-1} - 1))); do
        for threads in 1 2; do
            echo "seed $seed, $threads threads"
            trace_whole $((4 - threads)) "$JOBS/random_mpi" "$seed" $threads 30
            same "$(ask "SELECT count(*), sum(m.Sender = g.Sender AND m.Sender = s.Rank
                    AND m.Receiver = g.Rank AND m.Tag = g.Tag AND m.SendNs >= s.TimeNs
                    AND m.ReceiveNs BETWEEN w.TimeNs AND g.TimeNs) AS Sound
                FROM Message m LEFT JOIN Sending s USING (Bytes) LEFT JOIN Got g USING (Bytes)
                LEFT JOIN Waiting w ON w.Rank = g.Rank AND w.Thread = g.Thread AND w.Call = g.Call")" \
                "$(ask "SELECT count(*), $((23 * (threads > 1 ? 64 : 30))) FROM Got")"
        done
    done
}

# It is in Fortran, and prints the residual of each factorisation.
test_scalapack_gives_its_untraced_results() {
    local folder
    folder=$(echo /usr/lib/*/"scalapack/$MPI-tests")
    [[ -d $folder ]] || skip "ScaLAPACK's tests are not installed, and Debian no longer has them"
    sed -E '/number of process grids/s/^[0-9]+/1/; /values of P$/s/^[0-9 ]+/1 /
        /values of Q$/s/^[0-9 ]+/2 /' "$folder/LU.dat" >LU.dat
    results() { awk '$1 == "WALL" { $9 = $10 = $11 = ""; print } /tests completed/' out; }
    "mpirun.$MPI" -np 2 "$folder/xdlu" >out 2>err
    results >untraced
    trace_whole 2 "$folder/xdlu"
    holds out '[1-9][0-9]* tests completed and passed'
    same "$(results)" "$(<untraced)"
    same "$(ask "SELECT count(*) > 1000 FROM Message")" 1
}
