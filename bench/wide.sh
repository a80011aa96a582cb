#!/bin/bash
# Each interface on a small input, a usual one and ten times that, of data that the other benchmarks
# do not use. It looks for whatever grows faster than its input. Each is timed once.
. bench/support.bash
export RGMA_URL=unix:$PWD/data/rgmad.sock XDG_CACHE_HOME=$PWD/cache
mkdir results

# note WORK SECONDS [KILOBYTES]
note() {
    [[ -f results/$1 ]] || echo "$1" >>order
    echo "$2 ${3:-0}" >>"results/$1"
}

# timed WORK COMMAND...
timed() {
    local start
    start=$(now)
    command time -f %M -o peak "${@:2}" >out 2>err </dev/null || { cat err >&2 && false; }
    note "$1" "$(calculate "$(now) - $start")" "$(<peak)"
}

past() {
    timed "$1" rgma --format "${3:-csv}" -c "set query H" -c "$2"
}

# A few keys have most of the rows, and nearly every path is new.
make_log() {
    awk -v rows="$1" 'BEGIN { srand(2); print "User,Path,Status,Ms"
        for (i = 0; i < rows; i++)
            printf "user%d,/data/run%d/part-%d.root,%s,%.2f\n", 1 / (rand() + 1e-5), rand() * 1e3,
                rand() * 1e6, rand() < 0.1 ? "" : 200 + int(rand() ^ 8 * 4) * 100, -log(rand() + 1e-9) * 30 }'
}

make_wide() {
    awk -v rows="$1" 'BEGIN { srand(3); for (i = 0; i <= rows; i++) for (c = 1; c <= 300; c++)
        printf "%s%s", i ? int(rand() * c * c) : "c" c, c < 300 ? "," : "\n" }'
}

old_protocol() {
    local id call=(curl -sS --unix-socket data/rgmad.sock)
    id=$("${call[@]}" -d 'queryType=history&select=SELECT * FROM Log' localhost/R-GMA/ConsumerServlet/createConsumer |
        sed 's/.*<v>\(.*\)<.v>.*/\1/')
    timed "R-GMA 6 protocol: pop all rows" "${call[@]}" \
        "localhost/R-GMA/ConsumerServlet/pop?connectionId=$id&maxCount=1000&n=[1-$(($1 / 1000))]"
}

tables() {
    rgma -c "DROP TABLE IF EXISTS Log; DROP TABLE IF EXISTS Wide; DROP TABLE IF EXISTS Newest" \
        -c "CREATE TABLE Log (User TEXT, Path TEXT, Status INTEGER, Ms DOUBLE)" \
        -c "CREATE TABLE Newest (User TEXT, Path TEXT PRIMARY KEY, Status INTEGER, Ms DOUBLE)" \
        -c "CREATE TABLE Wide ($(seq -f 'c%g INTEGER' -s , 300))" >/dev/null
    make_log "$1" >log.csv
    make_wide $(($1 / 100)) >wide.csv
    timed "rgma: import" rgma -c "set pp hrp 1 hours" -c "import log.csv into Log"
    timed "rgma: import with a key" rgma -c "set pp lrp 1 hours" -c "import log.csv into Newest"
    timed "rgma: import 300 columns, a hundredth of the rows" rgma -c "set pp hrp 1 hours" -c "import wide.csv into Wide"
    for format in csv json grid; do past "rgma: all rows as $format" "SELECT * FROM Log" $format; done
    past "rgma: all of 300 columns" "SELECT * FROM Wide"
    past "rgma: group by skewed keys" "SELECT User, count(Status), avg(Ms) FROM Log GROUP BY User"
    past "rgma: rank distinct strings" "SELECT Path, count(*) n FROM Log GROUP BY Path ORDER BY n DESC LIMIT 5"
    past "rgma: find one string" "SELECT * FROM Log WHERE Path LIKE '%run77/part-1234%'"
    past "rgma: join on a range" "SELECT count(*) FROM Log a JOIN Log b ON b.Ms BETWEEN a.Ms + 150 AND a.Ms + 150.01 WHERE a.Ms > 150"
    timed "rgma: group the latest rows" rgma -c "SELECT Status, count(*) FROM Newest GROUP BY Status"
    old_protocol "$1"
}

# small_frames WORK PRODUCERS ROWS
small_frames() {
    local query="rgma -c 'set query H' -c 'SELECT Host, avg(Usage) FROM Sample GROUP BY Host'"
    "$PROGRAMS/small_frames" "$2" "$3" "time -f %e -o grouped $query >/dev/null" >inserted
    note "C API: $1" "$(<inserted)"
    note "C API: $1, then grouped" "$(<grouped)"
}

traces() {
    rm -rf cache t.*
    timed "grm run" grm run -o t.grm -- mpirun --oversubscribe -np 2 lmp -log none -var side 4 \
        -var steps "$1" -in "$SOURCE/test/jobs/melt.lammps"
    grep -o '[0-9]* events' err >>events
    timed "grm sql, on blocks" grm sql t.grm "SELECT Name, sum(SelfNs) FROM Block GROUP BY Name"
    timed "grm sql, the same again" grm sql t.grm "SELECT Name, sum(SelfNs) FROM Block GROUP BY Name"
    for command in report hang stream top; do timed "grm $command" grm $command t.grm; done
    timed "grm diff" grm diff t.grm t.grm
    for format in otf2 chrome svg sqlite; do timed "grm export as $format" grm export --format $format -o t.$format t.grm; done
}

rgmad --data data 2>/dev/null &
wait_until test -S data/rgmad.sock
for scale in 1 100 1000; do
    tables $((scale * 3000))
    small_frames "single rows" 1 $((scale * 100))
    small_frames "tiny producers" $((scale * 10)) $((scale * 30))
    traces $((scale * 30))
done
echo "Seconds for 3,000, 300,000 and 3 million rows; a thirtieth as many single rows, or a three-hundredth"
echo "as many producers; and LAMMPS with $(paste -sd , events | sed 's/,/, /g'). Then the last two's ratio, and peak MB."
while read -r work; do
    awk -v work="$work" '{ s[NR] = $1; m[NR] = $2 / 1024 } END { growth = s[3] / (s[2] + 0.001)
        printf "%-52s %7.3f %7.3f %7.3f  %5.1f %-9s %4d %4d\n", work, s[1], s[2], s[3], growth, growth < 15 ? "" : "TOO STEEP", m[2], m[3] }' "results/$work"
done <order
