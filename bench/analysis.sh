#!/bin/bash
# Reading, the report and PROVE on a simulated job, beside the OTF2 reader. Each is timed once.
. bench/support.bash
export XDG_CACHE_HOME=$PWD

# seconds COMMAND...: it leaves its peak memory in the file peak.
seconds() {
    command time -f '%e %M' -o usage "$@" >out
    cut -d ' ' -f 2 usage >peak
    cut -d ' ' -f 1 usage
}

ulimit -n "$(ulimit -Hn)"
for ranks in 8 1000; do
    "$BUILD/test/tools/simulate" t.grm $ranks "${EVENTS:-108000000}"
    grm export --format otf2 -o archive t.grm
    theirs=$(seconds "$PROGRAMS/read_events" archive/traces.otf2)
    rm -r archive
    ours=$(seconds "$PROGRAMS/read_events" t.grm)
    echo "$ranks ranks, $(<out) events"
    report "  Read and merge" s "$ours" "the OTF2 reader" "$theirs" "<= 0.5"
    report "  grm report" s "$(seconds grm report t.grm)" "the OTF2 reader" "$theirs" "<= 1"
    report "  Its memory" MB "$(calculate "$(<peak) / 1024")" limit 500 "< 1"
    node "$SOURCE/bench/prove_page.js" t.grm
done
