#!/bin/bash
# rgma: its commands, scripts, the user's own server, and the terminal.
. test/support/shell.bash
. test/support/own_server.bash
. test/support/pki.bash

start() {
    use_own_server
    rgma -c "create table Load (Host varchar(8) primary key, Jobs integer)" \
        -c "insert into Load values ('a', 1), ('b', NULL), ('a', 2)" >created
}

test_rows_need_no_set_up_and_outlive_the_server() {
    start
    holds created '^Table DEFAULT.Load created with authz rules:$'
    holds created "^  :\[DN\]='unix:$(id -un)@.*':RW$"
    rgma -c "create table Log (Line text); insert into Log values ('x'), ('x')" >/dev/null
    stop_own_server KILL
    same "$(rows "select * from Load order by 1")" "a,2 b,"
    same "$(rows "set query H" "select count(*) from Load")" 3
    same "$(rows "select * from Log")" "x x"
    exits 1 rgma -c "set query L" -c "select * from Log"
    rgma -c "drop table Log" -c "create table Log (Line text)" >/dev/null
    same "$(rows "select count(*) from Log")" 0
}

test_the_example_publishes_this_hosts_load() {
    use_own_server
    "$SOURCE/examples/host_load" >out
    same "$(rows "select Host, Load >= 0 and FreeMB > 0 from HostLoad")" "$(uname -n),1"
}

test_many_shells_start_one_server_and_publish_at_once() {
    start
    stop_own_server
    for n in 1 2 3 4 5 6; do rgma -c "insert into Load values ('h$n', $n)" & done
    wait
    same "$(rows "select sum(Jobs) from Load")" 23
}

test_the_own_server_leaves_when_idle_but_not_with_rows_in_memory() {
    use_own_server
    rgmad --idle-exit 1 2>log &
    eventually grep -q listening log
    rgma -c "create table t (n int)" -c "set pp hrp 4 seconds" -c "insert into t values (1)" >out
    sleep 2.5
    same "$(rows "select * from t")" 1
    wait $!
    same "$(rows "select * from t")" ""
}

test_the_grid_and_the_settings_read_as_in_rgma_6() {
    start
    rgma -c "insert into Load values ('日本', 3), ('', 4), ('$(printf '\033')', 5)" \
        -c "select * from Load where Jobs is not 2 order by Jobs" -c "show columns from load" \
        -c "set query H 120 minutes" -c "show query" -c "show timeout" -c "set timeout none" \
        -c "show timeout" -c "set sp hrp 48" -c "set sp table Load where Jobs > 1" -c "show sp" \
        -c "show tables" -c "rules list" -c "rules add ::R" -c "rules list" >out
    diff - out <<'END'
+ ---- + ---- +
| Host | Jobs |
+ ---- + ---- +
| b    | NULL |
| 日本 | 3    |
|      | 4    |
| \x1b | 5    |
+ ---- + ---- +
Host,Jobs
Query type: H with interval of 2 hours
Timeout:  1 minutes
Timeout: None
+ ------- + -------------------------- +
| HRP     | 48 seconds                 |
| Storage | Temporary database storage |
+ ------- + -------------------------- +
+ ------------ + -------------- +
| Table name   | Predicate      |
+ ------------ + -------------- +
| DEFAULT.Load | WHERE Jobs > 1 |
+ ------------ + -------------- +
Tables in DEFAULT VDB
  Load
No rules currently defined
0 - ::R
END
}

test_an_error_shows_its_place_and_the_near_name_and_fails_the_run() {
    start
    exits 1 rgma -c "select Host,
        Josb from Load" -c "describe Laod" -c "selct 1" -c "drop table Lod" -c "show user"
    diff - err <<'END'
Error: no such column: Josb
          Josb from Load
          ^
Did you mean Jobs?
Error: no such table: default.Laod
Did you mean Load?
ERROR: Unknown command "selct"; did you mean "select"?
Error: no such table: DEFAULT.Lod
Did you mean Load?
END
    holds out unix:
    refuses 1 "no such VDB" rgma -c "show tables" nowhere
    refuses 1 "cannot read" rgma -f missing
    echo "read self" >self
    exits 1 rgma -f self
}

test_scripts_run_with_or_without_semicolons() {
    start
    printf '\xef\xbb\xbf# don'"'"'t\r\nSET QUERY h\r\n\r\ninsert into Load\r\n values (\x27c;\x27, 7)\r\n' >script
    printf '%s\n' "with big as (select * from Load where Jobs > 1)" "select Host" "from big" \
        "union" "select 'z' order by 1" "select 1 as one; select 2 as two" >>script
    printf 'select count(*) from Load' >>script
    same "$(rgma --format csv -f script | paste -sd ' ')" 'Host a "c;" z one 1 two 2 count(*) 4'
    rgma -c "read script" >out
    holds out "^# don't$"
    iconv -t utf-16 script >wide
    refuses 1 "UTF-16" rgma -f wide
    for name in producerconsumer queries schema; do
        rgma -c "help example $name" >example
        exits 0 rgma -f example
    done
}

test_a_continuous_query_prints_at_once_and_ends_with_its_pipe() {
    start
    { rgma --format json -c "set query C" -c "select * from Load where Jobs > 5" 2>err; echo $? >status; } |
        head -n 1 >first &
    eventually gives "continuous query,select * from Load where Jobs > 5,unix:$(id -un)@$(hostname),$(hostname | tr '[:lower:]' '[:upper:]')" \
        "show consumers of Load"
    rgma -c "insert into Load values ('n', 9)"
    wait
    same "$(cat first status err)" '{"Host":"n","Jobs":9}'$'\n0'
}

test_a_site_has_vdbs_directed_queries_tokens_and_private_counts() {
    make_pki
    mkdir vdb
    echo '<vdb name="fleet"><rule action="CR"/></vdb>' >vdb/fleet.xml
    serve --vdb-dir vdb
    same "$(rows "show vdbs" | tr ' ' '\n' | sort | xargs)" "default fleet grid grm"
    rgma -c "create table t (n int)" -c "create table fleet.t (n int)" -c "insert into t values (1)" \
        -c "use vdb fleet" -c "set pp table t n > 1" -c "insert into t values (2), (3)" >out
    same "$(rows "use vdb fleet" "select * from t, default.t order by 1")" "2,1 3,1"
    same "$(rows "show producers of fleet.t in full" | cut -d, -f2-5,7)" \
        'primary,WHERE n > 1,"CN=First User,O=Test",2'
    rgma -c "insert into t values (4)" fleet
    producer=$(rows "show producers of fleet.t" | cut -d' ' -f2 | cut -d, -f1,2 | tr , ' ')
    same "$(rows "use producer $producer" "select * from fleet.t")" 4

    rgma -c "create token for 1 hours laptop" >token 2>err
    export X509_USER_PROXY=$PWD/pki/second.pem
    same "$(rows "show producers of t in full" | cut -d, -f2-)" 'primary,"",,,,'
    same "$(rows "select count(*) from t")" 0
    exits 1 rgma -c "insert into t values (5)"
    unset X509_USER_PROXY
    export RGMA_TOKEN_FILE=token
    scrape=(curl -sf --noproxy '*' --cacert pki/ca.crt "${URL%/*}/metrics")
    exits 22 "${scrape[@]}"
    exits 0 "${scrape[@]}" -H @<(echo "Authorization: Bearer $(<token)")
    holds out '^rgma_stored_frames_total 3$'
    same "$(rows "select * from t")" 1
    rgma -c "drop token $(rows "show tokens" | cut -d, -f1)"
    exits 1 rgma check
    holds err "To fix it: get a new one"
}

test_check_and_dump_carry_a_schema_over() {
    start
    exits 0 rgma check
    holds out "a query found it"
    rgma -c "rules add WHERE Jobs > 0::R" -c "create view Busy as select Jobs from Load" \
        -c "create index both on Load (Jobs, Host)" -c "alter table default.Load add Note double precision" \
        -c "rules delete 0" \
        -c "create table \"odd name\" (\"select\" bigint not null, b date, primary key (b))" >out
    rgma dump >first
    holds first "CREATE INDEX .*both.* ON .*Load.* \(.*Jobs.*, .*Host.*\);"
    rgmad --data other 2>log &
    eventually grep -q listening log
    export RGMA_URL=unix:$PWD/other/rgmad.sock
    exits 0 rgma -f first
    rgma dump | diff first -
    rgma -c "drop index both on Load" -c "drop view Busy"
    same "$(rows "show indexes of Load") $(rows "show tables")" " Load odd name userTable"
    RGMA_URL=unix:$PWD/none exits 1 rgma check
    holds err "To fix it: start rgmad"
}

test_secondaries_run_from_rgma_sp_and_from_a_folder() {
    mkdir folder
    rgmad --data data --secondaries folder 2>log &
    eventually grep -q listening log
    export RGMA_URL=unix:$PWD/data/rgmad.sock
    printf 'type = hl\r\nLogicalName = a\r\nTables = default.t\r\nHRP=5\r\ndefault.t_PREDICATE = WHERE n = 1' >config
    sed 's/= a/= b/' config >folder/b
    eventually grep -q "no such table" log
    refuses 1 "no such table" rgma-sp start id config
    rgma -c "create table t (n int primary key)" >out
    eventually grep -q "started secondary" log
    same "$(rgma-sp start id config)" 900
    refuses 1 "exists" rgma-sp start id config
    rgma -c "set pp hrp 0" -c "insert into t values (1), (2)"
    eventually gives 1 "set query H" "select * from t"
    rgma-sp ping id
    cp id old
    rgma-sp stop id
    [[ ! -e id ]]
    refuses 1 "has gone" rgma-sp ping old
    same "$(rows "set query H" "select * from t")" 1
    rm folder/b
    eventually gives "" "show consumers of t"
    echo "Tabels = x" >>config
    echo >>config "HPR = 3"
    refuses 1 "is not a key" rgma-sp start id config
}

# type KEYS PATTERN: and waits until the screen shows that.
type_keys() {
    : >screen
    printf '%b' "$1" >&3
    eventually grep -qaE -- "$2" screen
}

test_the_terminal_completes_remembers_and_survives_ctrl_c() {
    start
    mkfifo keys
    TERM=xterm script -qfec "exec env --default-signal rgma" /dev/null <keys >>screen &
    exec 3>keys
    eventually grep -q 'rgma> ' screen
    type_keys 'desc\t' 'ribe'
    type_keys 'lo\t\n' 'VARCHAR\(8\)'
    type_keys 'select max(Jobs) + 40\n' '\.\.\. '
    type_keys 'from Load where jo\t' 'bs'
    type_keys '> 0;\n' '\| 42 '
    type_keys 'with recursive n(i) as (select 1 union select i + 1 from n) select count(*) from n;\n' 'from n;'
    sleep 0.3
    type_keys '\003' 'Interrupted'
    type_keys 'half a line' 'half a line'
    type_keys '\003' 'rgma> '
    type_keys 'show query\n' 'Query type: L'
    type_keys '\033[A\n' 'Query type: L'
    eventually grep -q 'rgma> ' screen
    type_keys 'exit\n' Goodbye
    wait $!
    holds state/rgma/history describe
}

test_rows_under_a_predicate_or_a_latest_period_are_kept_too() {
    rgma -c "create table T (k integer primary key, site text)" >/dev/null
    exits 1 rgma -c "set pp table T where site = 'a'" -c "insert into T values (1, 'a')" \
        -c "insert into T values (2, 'b')"
    holds err "does not meet the producer's predicate"
    rgma -c "set pp lrp 1 seconds" -c "insert into T values (3, 'c')"
    stop_own_server KILL
    same "$(rows "set query H" "select * from T order by k")" "1,a 3,c"
    eventually gives 1,a "select * from T"
    exits 1 rgma -c $'select\xc2\xa0* from T'
    holds err "no-break space"
}

run_tests
