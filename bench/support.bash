# shellcheck shell=bash
# Each benchmark runs in a scratch folder, takes its samples in turn with its peer's, and prints
# their medians. A run that loses anything stops the benchmark.
set -euo pipefail
export SOURCE=$PWD PROGRAMS=$BUILD/bench/programs PATH=$BUILD/bin:$PATH LC_ALL=C
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

scratch=$(mktemp -d)
clean_up() {
    local pid
    for pid in $(jobs -p); do kill "$pid" 2>/dev/null || true; done
    wait
    rm -rf "$scratch"
}
trap clean_up EXIT
trap 'echo "$0:$LINENO: failed: $BASH_COMMAND" >&2' ERR
cd "$scratch"

calculate() {
    awk "BEGIN { printf \"%.6g\n\", $1 }"
}

now() {
    echo "$EPOCHREALTIME"
}

# median FILE: of one number a line.
median() {
    sort -g "$1" | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'
}

# report WORK UNIT OURS PEER THEIRS TARGET: the target is for ours / theirs, such as "<= 0.5".
report() {
    awk -v work="$1" -v unit="$2" -v ours="$3" -v peer="$4" -v theirs="$5" -v target="$6" "BEGIN {
        printf \"%-46s %8.4g %-6s %-22s %8.4g  ratio %6.3g  target %-8s %s\n\", work, ours, unit,
            peer, theirs, ours / theirs, target, (ours / theirs $6) ? \"met\" : \"MISSED\" }"
}

wait_until() {
    local deadline=$((SECONDS + 60))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline))
        sleep 0.01
    done
}

# traced COMMAND...: into t.grm.
traced() {
    grm run -o t.grm -- "$@" 2>err
    grep -q ' 0 lost, 0 unmatched' err
}

# shellcheck disable=SC2034
COLUMNS='(Id BIGINT, Host VARCHAR(40), TimeNs BIGINT, State VARCHAR(10), Bytes BIGINT, Cpus INTEGER, Usage DOUBLE PRECISION)'

# make_rows COUNT: of those columns, as CSV.
make_rows() {
    awk -v rows="$1" 'BEGIN {
    srand(1); split("idle running draining down", states); print "Id,Host,TimeNs,State,Bytes,Cpus,Usage"
    for (i = 0; i < rows; i++)
        printf "%d,node%03d.example.org,1800000000%09d,%s,%d,%d,%.3f\n", i, rand() * 200,
            i % 1e6 * 1000 + rand() * 500, states[int(rand() * 4) + 1], rand() * 1e6, rand() * 64, rand() * 65
}'
}
