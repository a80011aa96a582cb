# shellcheck shell=bash
# Builds the job that runs on several hosts. Source hosts.bash and shell.bash first.

SPREAD=$HOSTS_FOLDER/spread
mpicc -g -I. test/jobs/spread.c "${GRMTRACE[@]}" -o "$SPREAD"
cc -D_GNU_SOURCE -shared -fPIC -I. test/jobs/wrong_clock.c -o "$HOSTS_FOLDER/wrong_clock.so"

# Makes "wrong", which runs a command with wrong clocks on node1 and node2: see wrong_clock.c.
spoil_clocks() {
    local start
    start=$(python3 -c 'import time; print(time.monotonic_ns())')
    cat >monitor <<END
#!/bin/sh
case \$(hostname) in node1) how="$1" ;; node2) how="$2" ;; esac
export WRONG_CLOCK="$start \$how" LD_PRELOAD=\${LD_PRELOAD:+\$LD_PRELOAD:}$HOSTS_FOLDER/wrong_clock.so
[ \$# = 0 ] && exec "$BUILD/libexec/grm-monitor"
GRM_MONITOR_PROGRAM=$PWD/monitor exec "\$@"
END
    chmod +x monitor
    ln -s monitor wrong
}
