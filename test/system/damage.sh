#!/bin/bash
# A damaged file gives what is intact, and either the same answer or a warning.
. test/support/shell.bash
. test/support/samples.bash

TOOLS=$BUILD/test/tools
EVERYTHING="SELECT 'Event', Process, TimeNs, Kind FROM Event UNION ALL
    SELECT 'Job', StartNs, EndNs, ExitStatus FROM Job UNION ALL
    SELECT 'Process', Process, EndNs, Status FROM Process UNION ALL
    SELECT 'Clock', Monitor, WatermarkNs, Running FROM Clock UNION ALL
    SELECT 'State', Process, SinceNs, Name FROM State UNION ALL
    SELECT 'Member', Comm, CommRank, Rank FROM CommMember UNION ALL
    SELECT 'Source', 0, File, Path FROM Source UNION ALL
    SELECT 'Step', TimeNs, i, x FROM Step UNION ALL
    SELECT 'Message', SendNs, ReceiveNs, Tag FROM Message"

# seeds COUNT
seeds() {
    seq "$((${SEED:-0} * 10000))" "$((${SEED:-0} * 10000 + $1 * ${ROUNDS:-1} - 1))"
}

# harm FILE: by $seed. It sets $events to the number that are left in the file.
harm() {
    local what
    what=$("$TOOLS/damage" "$1" "$seed")
    events=${what%% *}
    echo "seed $seed: $1 ${what#* }"
}

# is_honest COMMAND...: it ends in good order, and warns unless its answer is that in `whole`.
is_honest() {
    local status=0
    "$@" >out 2>err || status=$?
    ((status <= 2)) || fail "status $status from $*"
    [[ -s err ]] || cmp -s out whole || fail "a changed answer and no warning from $*"
}

# has_events TRACE COUNT: unless the damage has made it look like a later version.
has_events() {
    local count
    count=$(grm stream "$1" 2>err | wc -l) || true
    grep -q "a trace of format version" err || same "$count" "$2"
}

test_a_trace_keeps_its_whole_frames() {
    grm sql --format csv "$SAMPLES/trace.grm" "$EVERYTHING" >whole
    for seed in $(seeds 80); do
        cp "$SAMPLES/trace.grm" t.grm
        harm t.grm
        is_honest grm sql --format csv t.grm "$EVERYTHING"
        has_events t.grm "$events"
    done
}

test_a_spool_keeps_its_whole_frames() {
    grm sql --format csv "$SAMPLES/job.spool" "$EVERYTHING" >whole
    for seed in $(seeds 40); do
        cp -r "$SAMPLES/job.spool" .
        files=(job.spool/*)
        file=${files[seed % ${#files[@]}]}
        harm "$file"
        is_honest grm sql --format csv job.spool "$EVERYTHING"
        if grep -q grm.Event "$SAMPLES/$file"; then has_events job.spool "$events"; fi
    done
}

exported() {
    rm -rf exported
    grm export --format "$1" -o exported t.grm || return
    case $1 in
    otf2) otf2-print exported/traces.otf2 2>&1 ;;
    *) cat exported ;;
    esac
}

# What the page would draw of the first 10 ms, to the nanosecond.
viewed() {
    local url viewer status=0
    : >view.log
    grm view t.grm 2>view.log &
    viewer=$!
    eventually grep -q 'grm: view http\|grm: t.grm: ' view.log
    if url=$(grep -o 'http://.*' view.log); then
        until curl -sf "${url}state" >state && grep -q '"final": *true' state; do kill -0 $viewer || return 3; done
        cat state
        curl -sf "${url}picture?from=0&to=10000000&pixels=16384" || status=3
        kill $viewer
    fi
    wait $viewer || status=$?
    grep -v 'grm: view http' view.log >&2 || true
    return $status
}

test_every_reader_is_honest() {
    local round=0
    for reader in "grm stream t.grm" "grm report t.grm" "grm hang t.grm" "grm diff t.grm t.grm" \
        "exported otf2" "exported chrome" "exported svg" "exported sqlite" viewed; do
        cp "$SAMPLES/trace.grm" t.grm
        $reader >whole
        for seed in $(seeds 4); do
            seed=$((seed + 1000 * round))
            cp "$SAMPLES/trace.grm" t.grm
            harm t.grm
            # shellcheck disable=SC2086 # it has several words
            is_honest $reader
        done
        round=$((round + 1))
    done
}

test_a_new_trace_vouches_for_its_frames() {
    trace true
    python3 - <<'END'
data = open("t.grm", "rb").read()
first = 8 + int.from_bytes(data[12:16], "little")
open("repeated.grm", "wb").write(data[:first] + data[8:])
END
    exits 0 grm stream t.grm
    same "$(<err)" ""
    exits 0 grm stream repeated.grm
    holds err "repeated.grm is damaged: whole frames were removed, repeated or moved"
}

# survives_its_cache ROUNDS COMMAND...
survives_its_cache() {
    export XDG_CACHE_HOME=$PWD/cache
    "$TOOLS/simulate" t.grm 4 120000
    "${@:2}" >whole
    mv cache/grm sound
    for seed in $(seeds "$1"); do
        rm -rf cache/grm
        cp -r sound cache/grm
        harm cache/grm/*.index
        exits 0 "${@:2}"
        cmp out whole
        same "$(<err)" ""
    done
}

test_a_damaged_cache_of_a_table_changes_nothing() {
    survives_its_cache 20 grm sql t.grm "SELECT count(*), sum(DurationNs), max(StartNs) FROM Block"
}

test_a_damaged_cache_of_a_view_changes_nothing() {
    survives_its_cache 6 viewed
}

test_a_named_store_warns_of_a_damaged_frame() {
    for table in frame latest; do
        rm -rf data
        unpack_database
        in_database "UPDATE $table SET bytes = CAST(replace(bytes, 'Value', 'Walue') AS BLOB)
            WHERE rowid = (SELECT max(rowid) FROM $table)"
        # shellcheck disable=SC2119 # it needs no option
        serve
        from_store L "select Value from Load where Host <> 'new'" >out 2>err
        holds err "results are incomplete"
        from_store H "select Value from Load where Host <> 'new' order by 1" >out 2>err
        if [[ $table == frame ]]; then
            same "$(<out)" "0.5 1.5"
            holds err "some rows were left out: damaged frame"
        else
            same "$(<out)$(<err)" "0.5 1.5 2.5"
        fi
        stop_serving
    done
}

test_a_database_that_has_lost_a_page_is_refused_by_name() {
    unpack_database
    mv data/rgma.db sound
    for seed in $(seeds 10); do
        page=$((1 + seed * 7 % ($(stat -c %s sound) / 4096 - 1)))
        cp sound data/rgma.db
        if ((seed % 2)); then
            truncate --size $((page * 4096)) data/rgma.db
        else
            dd if=/dev/zero of=data/rgma.db bs=4096 seek=$page count=1 conv=notrunc status=none
        fi
        refuses 1 "data/rgma.db: .*(damaged|malformed)" timeout 5 rgmad --data data
    done
}

run_tests
