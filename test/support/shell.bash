# shellcheck shell=bash
# A shell test file defines functions named test_*, and ends by calling run_tests. Each function
# runs in an empty folder of its own, and fails at its first failing command.

SOURCE=$PWD
export SOURCE PROGRAMS=$BUILD/test/programs EXAMPLES=$BUILD/examples
# shellcheck disable=SC2034 # the compiler's flags for a program that uses grmtrace.h
GRMTRACE=("-I$BUILD/include" "-L$BUILD/lib" "-Wl,-rpath,$BUILD/lib" -lgrmtrace)

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "$*" >"$TMPDIR/skipped"
    exit 0
}

same() {
    [[ $1 == "$2" ]] || fail "line ${BASH_LINENO[-3]}: expected '$2', got '$1'"
}

# holds FILE PATTERN
holds() {
    grep -qE -- "$2" "$1" || fail "line ${BASH_LINENO[-3]}: no /$2/ in: $(head -c 2000 "$1")"
}

# exits STATUS COMMAND...: its output goes to the files out and err.
exits() {
    local status=0
    "${@:2}" >out 2>err || status=$?
    same "$status" "$1"
}

# refuses STATUS PATTERN COMMAND...: with just one line.
refuses() {
    exits "$1" "${@:3}"
    holds err "$2"
    same "$(cat out err | wc -l)" 1
}

eventually() {
    local deadline=$((SECONDS + 30))
    until "$@" 2>/dev/null; do
        ((SECONDS < deadline)) || fail "line ${BASH_LINENO[-3]}: never happened: $*"
        sleep 0.02
    done
}

# trace COMMAND...: into t.grm.
trace() {
    exits 0 grm run -o t.grm -- "$@"
}

# ask SQL: the rows from t.grm, as CSV, with spaces between them.
ask() {
    grm sql --format csv t.grm "$1" | tail -n +2 | paste -sd ' '
}

answers() {
    [[ $(ask "$1") == "$2" ]]
}

# Starts a job in the background that makes a block of each line written to descriptor 3.
# It uses the server $SERVER, if that is set.
start_echo_job() {
    mkfifo lines
    grm run -o t.grm ${SERVER:+--server "$SERVER"} -- "$PROGRAMS/by_hand" echo 2000000 \
        <lines >out 2>err &
    job=$!
    exec 3>lines
    echo first >&3
    eventually answers "SELECT Name FROM Block" first
}

end_echo_job() {
    exec 3>&-
    wait "$job"
}

is_gone() {
    [[ ! -e /proc/$1 ]] || grep -q '^State:.*Z' "/proc/$1/status"
}

stop_own_jobs() {
    local pid
    for pid in $(jobs -p); do kill "$pid" 2>/dev/null || true; done
    exec 3>&-
    wait
}

run_tests() {
    local name folder status
    for name in $(compgen -A function test_ | grep -e "${ONLY:-}"); do
        folder=$(mktemp -d)
        (
            set -eEo pipefail
            trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR
            trap stop_own_jobs EXIT
            cd "$folder"
            "$name"
        ) >"$folder.log" 2>&1
        status=$?
        if [[ -e $TMPDIR/skipped ]]; then
            echo "ok - $name # SKIP $(<"$TMPDIR/skipped")"
        elif ((status == 0)); then
            echo "ok - $name"
        else
            echo "not ok - $name"
            tail -n 20 "$folder.log" "$folder/err" 2>/dev/null | sed 's/^/# /'
        fi
        rm -rf "$folder" "$folder.log" "$TMPDIR/skipped"
    done
}
