#!/bin/bash
# Jobs on hosts made of namespaces: their clocks, their number, and their rate.
. test/support/hosts.bash
. test/support/shell.bash
. test/support/spread.bash
make_hosts 32
. bench/support.bash

# The job records the true time. In each second, the quickest such record shows a host's error.
spoil_clocks "10800 100 0" "-25200 -100 5000"
traced mpirun --host head,node1,node2 ./wrong "$SPREAD" 20000 >/dev/null
ask "WITH miss AS (SELECT Host, round(Value / 1e9) AS second, min(TimeNs % 3600000000000 - Value) AS ns
         FROM Event JOIN Process USING (Process) WHERE Name = 'truth' GROUP BY 1, 2 HAVING count(*) > 50)
     SELECT max(abs(far.ns - own.ns)) / 1e3 FROM miss far JOIN miss own USING (second) WHERE own.Host = 'head'" >error
report "Clock error, the worst second of 20" us "$(<error)" "half the fastest trip" \
    "$(ask "SELECT min(ErrorNs) / 1e3 FROM Clock WHERE Host <> 'head'")" "< 1"

# Rings are shared memory, so a monitor's own is what is anonymous.
watch_monitors() {
    while sleep 0.2; do
        for pid in $(pgrep -x grm-monitor); do awk '/^RssAnon/ { print $2 / 1024 }' "/proc/$pid/status"; done || true
    done 2>/dev/null
}

watch_monitors >memory &
start=$(now)
traced mpirun --host "$(seq -f node%g:32 -s , 32)" --mca routed direct --bind-to none \
    "$PROGRAMS/events_grm" steady 100000 >/dev/null
seconds=$(calculate "$(now) - $start")
kill $!
[[ $(ask "SELECT count(*), count(DISTINCT Host) FROM Process") == 1024,32 ]]
[[ $(ask "SELECT count(*) FROM Event WHERE Name = 'work'") == 102400000 ]]
echo "1,024 processes on 32 hosts: 102.4 million events and none lost, in $seconds s"
report "The largest local monitor, less its rings" MB "$(sort -g memory | tail -n 1)" limit 20 "< 1"

# rate HOST: of events into the file, less the time that starting and ending a job takes.
rate() {
    local times=() count
    for count in 2 300000002; do
        times+=("$(now)")
        traced mpirun --host "$1" --bind-to none "$PROGRAMS/events_grm" steady $count >/dev/null
    done
    calculate "300 / ($(now) - 2 * ${times[1]} + ${times[0]})"
}

for _ in 1 2 3; do
    rate node1 >>far
    rate head >>near
done
report "Events from another host, over TLS" M/s "$(median far)" "on one host" "$(median near)" ">= 0.7"
echo "An event is $(calculate "$(stat -c %s t.grm) / 3e8") bytes in the file," \
    "and $(calculate "$(bytes_sent_by node1) / 9e8") on the network"
