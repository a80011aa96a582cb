#!/bin/bash
# rgma's import.
. test/support/shell.bash
. test/support/own_server.bash

COLUMNS='(s text, n bigint, x double, at timestamp, short varchar(2))'

start() {
    use_own_server
    rgma -c "create table t $COLUMNS" >/dev/null
}

test_an_export_comes_back_the_same() {
    start
    rgma -c "insert into t values ('=1+1', -9223372036854775808, 0.1, '2027-01-02 03:04:05.000006', ''),
        ('''=x,\"y\"', NULL, -1e300, NULL, '日本'), (NULL, NULL, NULL, NULL, NULL),
        (' two
lines ', 0, 0.30000000000000004, '2027-01-02', '-1'), ('NULL', 1, -0.00025, NULL, '''a')"
    for format in csv json; do
        rgma -c "create table $format $COLUMNS" >/dev/null
        rgma --format $format -c "select * from t" | rgma -c "import - into $format" 2>err
        same "$(<err)" "Stored 5 rows."
        diff <(rgma --format json -c "select * from t") <(rgma --format json -c "select * from $format")
    done
}

test_what_does_not_fit_is_reported_and_the_rest_is_stored() {
    start
    printf '%s\n' s,n,x,at,short '"a' 'b",1.0,,,' ,1.5,,, ,,9007199254740993,, ,,,,abc \
        ',,,2027-01-02 03:04:05.1234567,' ,2,, $'\xe9,,,,' ',"1,5",,,' z,3,,, >in.csv
    exits 1 rgma -c "import in.csv into t"
    diff - err <<'END'
in.csv, line 4, column n: a column of type BIGINT cannot hold 1.5 exactly
in.csv, line 5, column x: a column of type DOUBLE cannot hold 9007199254740993 exactly
in.csv, line 6, column short: column short holds at most 2 characters, and 'abc' has 3
in.csv, line 7, column at: a column of type TIMESTAMP cannot hold 2027-01-02 03:04:05.1234567 exactly
in.csv, line 8: it has 4 fields, and the heading has 5
in.csv, line 9, column s: the text is not UTF-8; save the file as that
in.csv, line 10, column n: '1,5' is not a number such as 1234.5
Stored 2 rows, and left out the 7 above.
END
    printf '%s\n' '{"N": 4}' '{"m": 1}' '{"n": true}' '{"n":' '' '{"s": 1}' >in.json
    exits 1 rgma -c "import in.json into t"
    same "$(cut -d: -f1 err | paste -sd '|')" "in.json, line 2, column m|in.json, line 3, column n|in.json, line 4|in.json, line 6, column s|Stored 1 rows, and left out the 4 above."
    printf 'n,s\n5,a\n6,"open\n7,b\n' >open.csv
    exits 1 rgma -c "import open.csv into t"
    holds err "Stored 1 rows, from the lines up to 2,"
    holds err "line 3: a quotation mark"
    same "$(rows "select n from t")" "1 3 4 5"
}

test_files_work_as_spreadsheets_save_them() {
    start
    printf '\xef\xbb\xbf\r\nN; S;\r\n1;a,b;\r\n;;\r\n\r\n 2 ;c;' >'my file.csv'
    printf 'n\ts\r3\td\r' >tabs.tsv
    printf 'sep=|\nn|s\n  \n4|e;\n' >named.csv
    rgma -c "import named.csv into t" 2>err
    rgma -c "import 'my file.csv' into t" -c "IMPORT tabs.tsv INTO T" 2>err
    same "$(rows "select n, s from t")" '4,"e;" 1,"a,b" 2,c 3,d'
    printf '1,a\n' >bare
    exits 1 rgma -c "import bare into t"
    holds err "line 1, must name columns of t"
}

test_a_large_file_goes_in_many_frames() {
    start
    { echo n; seq 100000; } | rgma -c "import - into t" 2>err
    same "$(rows "select count(*), sum(n) from t")" 100000,5000050000
}

run_tests
