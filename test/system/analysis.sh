#!/bin/bash
# grm report, hang, top, diff and export, on programs with a planted fault.
. test/support/shell.bash

FAULTS=$(mktemp -d)/faults
mpicc -g -I. test/jobs/faults.c "${GRMTRACE[@]}" -o "$FAULTS"
export OMPI_MCA_mpi_yield_when_idle=1

site_of() {
    echo "test/jobs/faults.c:$(grep -n -m 1 -- "$1" "$SOURCE/test/jobs/faults.c" | cut -d: -f1)"
}

# finds RANKS CASE SECONDS FINDING: the first finding, which must cost that much within 5%.
finds() {
    trace mpirun -np "$1" "$FAULTS" "$2"
    grm report t.grm
    same "$(ask "SELECT Kind, CauseRank, CauseName, abs(CostNs / 1e9 / $3 - 1) < 0.05 FROM Finding
                 WHERE Number = 1")" "$4,1"
}

test_a_late_sender() {
    finds 2 late_sender 1 "late sender,0,computation before MPI_Send"
    grm report t.grm >said
    holds <(head -n 1 said) "^1. Late sender: rank 1 waits in MPI_Recv at $(site_of 'early receive') \
while rank 0 is still in computation before MPI_Send at $(site_of 'late send')\. That costs (1|9[5-9][0-9] m)"
    same "$(ask "SELECT abs(LoadBalance - 0.6) < 0.03, Communication > 0.9 FROM Efficiency")" 1,1
    same "$(ask "SELECT Rank, round(sum(PathNs) / 1e9, 1) IN (1.2, 1.3) FROM CriticalPath
                 GROUP BY 1 ORDER BY sum(PathNs) DESC LIMIT 1")" 0,1
    same "$(grm report --format json t.grm | jq -c '[.findings[0].Kind, .waits[0].CauseRank]')" \
        '["late sender",0]'
    grm report --html report.html t.grm
    holds report.html '<p class="finding">1. Late sender'
    holds report.html '<svg'
    same "$(stat -c %a report.html)" 600
}

test_a_late_receiver() {
    finds 2 late_receiver 1 "late receiver,1,digest"
}

test_a_wait_in_a_probe() {
    finds 2 polling 1 "late sender,0,prepare"
}

test_an_imbalance_is_blamed_on_the_uneven_phase() {
    finds 3 imbalance 2 imbalance,1,uneven
}

test_a_wait_for_a_non_blocking_collective() {
    finds 3 overlapped 2 imbalance,1,uneven
}

test_a_serial_phase() {
    finds 4 serial 3 "serial phase,0,write output"
    same "$(ask "SELECT Name, round(sum(PathNs) / 1e9, 1) FROM CriticalPath GROUP BY 1
                 ORDER BY 2 DESC LIMIT 2")" "write output,1.0 solve,0.4"
}

test_a_balanced_program_has_no_finding_and_differs_from_a_faster_one() {
    trace mpirun -np 2 "$FAULTS" balanced
    holds <(grm report t.grm) '^No finding'
    exits 0 grm hang t.grm
    mv t.grm before.grm
    trace mpirun -np 4 "$FAULTS" balanced 100
    holds <(grm diff before.grm t.grm) 'on 2 workers, and then .* on 4'
    same "$(grm diff --format json before.grm t.grm | jq -sc '.[0] | [.Name, (.ChangeNs / 1e8 | round)]')" \
        '["solve",-10]'
}

start_job() {
    grm run -o t.grm -- mpirun "${@:3}" -np "$1" "$FAULTS" "$2" 2>job.err &
    job=$!
}

is_deadlocked() {
    grm hang t.grm >out
    (($? == 1))
}

stop_job() {
    kill "$job"
    wait "$job" || true
}

# deadlocks RANKS CASE PATTERN [MPIRUN OPTION]: while it runs, and after it has been killed.
deadlocks() {
    start_job "$1" "$2" "${@:4}"
    eventually is_deadlocked
    eventually eval "is_deadlocked; grep -qE -- '$3' out"
    stop_job
    exits 1 grm hang t.grm
    holds out "$3"
    same "$(ask "SELECT Kind FROM Finding WHERE Number = 1")" deadlock
}

test_deadlock_of_receives() {
    deadlocks 3 receives '^  ranks 0-2 in MPI_Recv at test/jobs/faults.c'
    holds out 'rank 0 waits for rank 1; rank 1 for rank 2; rank 2 for rank 0'
    holds <(grm report t.grm) '^Where each process was'
}

test_deadlock_of_sends() {
    deadlocks 2 sends 'ranks 0-1 in MPI_Send'
}

test_deadlock_of_wildcards() {
    deadlocks 3 wildcards 'rank 0 waits for ranks 1-2'
}

test_deadlock_in_waitall() {
    deadlocks 2 waitall 'ranks 0-1 in MPI_Waitall'
}

test_deadlock_with_the_wrong_tag() {
    deadlocks 2 wrong_tag 'rank 0 has sent rank 1 a message with tag 5, but it asks for tag 6'
}

test_deadlock_of_mismatched_collectives() {
    deadlocks 2 mismatch 'the collectives do not match: rank 1 calls MPI_Bcast'
}

test_deadlock_with_a_dead_peer() {
    deadlocks 2 dead_peer 'rank 0 has died' --enable-recovery
}

test_a_straggler_or_a_silent_host_is_no_deadlock() {
    start_job 3 straggler
    eventually answers "SELECT min(DurationNs) > 2.5e9 FROM Standing" 1
    exits 0 grm hang t.grm
    holds out 'rank 0 in MPI_Recv .* waiting for ranks 1-2'
    holds out 'rank 2 in slow at'
    exits 0 grm top t.grm
    holds out '^rank 1 +waiting +(9.|100)% +0 .* MPI_Barrier at'
    holds out '^rank 2 +computing +[0-9]% '
    timeout 1.5 script -qec "grm top t.grm" /dev/null >screen </dev/null || true
    (($(grep -c 'PROCESS' screen) >= 2))

    monitor=$(pgrep -P "$job" grm-monitor)
    kill -STOP "$monitor"
    eventually answers "SELECT DISTINCT State FROM Standing" silent
    kill -CONT "$monitor"
    stop_job
    exits 0 grm hang t.grm
    exits 2 grm hang no-such-file
}

test_an_untraced_rank_is_never_taken_to_be_stuck() {
    grm run -o t.grm -- mpirun -np 1 "$FAULTS" straggler : \
        -np 1 env -u LD_PRELOAD GRM_MONITOR= "$FAULTS" straggler 2>job.err &
    job=$!
    eventually answers "SELECT Name, DurationNs > 1.2e9 FROM Standing" MPI_Recv,1
    exits 0 grm hang t.grm
}

test_other_readers_find_every_message_in_the_exports() {
    mpicc -w "-I$SOURCE" "$SOURCE/test/jobs/random_mpi.c" "${GRMTRACE[@]}" -o job
    trace sh -c "mpirun -np 2 ./job 1 2 5 && mpirun -np 4 '$EXAMPLES/halo' >/dev/null"
    count=$(ask "SELECT count(*) FROM Message")
    for format in otf2 chrome svg sqlite; do grm export --format $format -o $format t.grm; done

    otf2-print --warnings-as-errors -A otf2/traces.otf2 >printed
    same "$(grep -c '^MPI_SEND' printed) $(grep -cE '^MPI_I?RECV ' printed)" "$count $count"
    same "$(grep -c '^ENTER' printed)" "$(grep -c '^LEAVE' printed)"
    same "$(/usr/bin/python3 -c '
import collections, otf2, sqlite3
pairs = collections.Counter()
with otf2.reader.open("otf2/traces.otf2") as trace:
    for place, event in trace.events:
        if isinstance(event, otf2.events.MpiSend):
            pairs[place._ref & 0xffffffff, event.receiver, event.msg_length] += 1
        elif isinstance(event, (otf2.events.MpiRecv, otf2.events.MpiIrecv)):
            pairs[event.sender, place._ref & 0xffffffff, event.msg_length] -= 1
tables = sqlite3.connect("sqlite")
print(len(pairs) > 100, any(pairs.values()), *tables.execute(
    "SELECT count(*), (SELECT count(*) > 0 FROM Got) FROM Message").fetchone())')" "True False $count 1"
    same "$(jq -c '[.traceEvents[] | select(.ph == "s" or .ph == "f") | .id] | [length / 2, (unique | length)]' chrome)" \
        "[$count,$count]"
    /usr/bin/python3 -c 'import xml.dom.minidom as x; assert len(x.parse("svg").getElementsByTagName("rect")) > 20'

    refuses 1 "exists already" grm export --format otf2 -o otf2 t.grm
    refuses 1 "the trace itself" grm export --format svg -o t.grm t.grm
    refuses 2 "a format and an output" grm export --format png -o x t.grm
    refuses 1 "cannot write" grm export --format chrome -o no/folder t.grm
    grm run -o empty.grm -- true 2>err
    refuses 1 "has no process" grm export --format otf2 -o nothing empty.grm
    same "$(echo ./*.part)" "./*.part"
}

test_a_kept_index_gives_the_same_picture_and_a_damaged_one_is_made_again() {
    export XDG_CACHE_HOME=$PWD
    picture() { grm export --format svg -o svg t.grm && grep '<rect\|<text' svg | sort | cksum; }
    "$BUILD/test/tools/simulate" t.grm 5 400000
    first=$(picture)
    index=$(stat -c %i grm/*.index)
    ln grm/*.index held
    same "$(picture) $(stat -c '%i %a' grm/*.index)" "$first $index 600"
    printf 'damage' | dd of=held bs=1 seek=300 conv=notrunc status=none
    same "$(picture)" "$first"
    [[ $(stat -c %i grm/*.index) != "$index" ]]
    "$BUILD/test/tools/simulate" t.grm 6 400000
    [[ $(picture) != "$first" ]]
}

test_kept_blocks_give_the_same_answer_and_damaged_ones_are_made_again() {
    export XDG_CACHE_HOME=$PWD
    blocks() { grm sql --format csv t.grm "SELECT Name, count(*), sum(SelfNs) FROM Block GROUP BY 1" 2>&1; }
    "$BUILD/test/tools/simulate" t.grm 5 400000
    grm sql t.grm "SELECT * FROM Block LIMIT 1" >/dev/null
    same "$(echo grm/*)" "grm/*"
    first=$(blocks)
    for harm in "dd bs=1 seek=200000 conv=notrunc status=none of=held" "truncate --size=-8 held"; do
        ln -f grm/*.index held
        same "$(blocks) $(stat -c '%h %a' held)" "$first 2 600"
        $harm <<<damage
        same "$(blocks) $(stat -c %h held)" "$first 1"
    done
    "$BUILD/test/tools/simulate" t.grm 6 400000
    [[ $(blocks) != "$first" ]]
}

run_tests
