#!/bin/bash
# Neither a second certificate nor a second Unix user can read, change, end or forge what is the
# first one's.
. test/support/https.bash

FIRST="CN=First User,O=Test"
AS_NOBODY=(setpriv --reuid nobody --regid nogroup --clear-groups)

# other PATH [NAME=VALUE]...: a call by the neighbour.
other() {
    if [[ $NEIGHBOUR == certificate ]]; then
        value second "$@"
    else
        URL=http://localhost/R-GMA CURL="${AS_NOBODY[*]} curl" value - "$@" --unix-socket=data/rgmad.sock
    fi
}

# other_rows TYPE SQL [NAME=VALUE]...
other_rows() {
    other ConsumerServlet/pop maxCount=100 \
        "connectionId=$(other ConsumerServlet/createConsumer "queryType=$1" "select=$2" "${@:3}")"
}

# producer_of COMMAND...: a new one, with the store `mine`.
producer_of() {
    "$@" PrimaryProducerServlet/createPrimaryProducer type=database logicalName=mine \
        isHistory=true isLatest=true
}

declare_table() {
    "${@:3}" PrimaryProducerServlet/declareTable "connectionId=$1" "tableName=$2" hrpSec=600 lrpSec=600
}

cannot_touch_rows_or_stores() {
    create_table first "CREATE TABLE t (k TEXT PRIMARY KEY, who TEXT)" "WHERE who = [DN]::RW"
    producer=$(producer_of value first)
    declare_table "$producer" default.t value first
    value first PrimaryProducerServlet/insert "connectionId=$producer" \
        "insert=INSERT INTO t VALUES ('secret', '$FIRST')"
    consumer=$(value first ConsumerServlet/createConsumer queryType=history "select=SELECT k FROM t")

    for type in history latest continuous; do
        same "$(other_rows $type "SELECT k FROM t" timeIntervalSec=600)" ""
    done
    same "$(other_rows history "SELECT k FROM t" "producerConnections=$producer $URL/PrimaryProducerServlet")" ""
    same "$(other_rows history "SELECT count(*) FROM t WHERE k LIKE 's%'")" 0
    for operation in insert close destroy showSignOfLife getHistoryRetentionPeriod; do
        says "$(other PrimaryProducerServlet/$operation "connectionId=$producer" tableName=default.t \
            "insert=INSERT INTO t VALUES ('forged', '$FIRST')")" "does not belong to"
    done
    for operation in pop popFrames popJson getColumns abort close destroy; do
        says "$(other ConsumerServlet/$operation "connectionId=$consumer" maxCount=1 cursor=0)" \
            "does not belong to"
    done
    says "$(other ConsumerServlet/createPeerConsumer queryType=history cutOff=0 tableName=default.t \
        predicate=)" "is not a server"
    says "$(other SchemaServlet/dropTable vdbName=default tableName=t)" "no rule lets"
    says "$(other SchemaServlet/setAuthorizationRules vdbName=default tableName=t tableAuthz=::RW)" \
        "no rule lets"
    says "$(other SchemaServlet/createView vdbName=default viewAuthz=::R \
        "createViewStatement=CREATE VIEW v AS SELECT k FROM t")" "no rule lets"

    same "$(other RGMAService/listTupleStores)" ""
    other RGMAService/dropTupleStore logicalName=mine
    twin=$(producer_of other)
    declare_table "$twin" default.t other
    says "$(other PrimaryProducerServlet/insert "connectionId=$twin" \
        "insert=INSERT INTO t VALUES ('forged', '$FIRST')")" "no rule of default.t lets"
    other PrimaryProducerServlet/insert "connectionId=$twin" \
        "insert=INSERT INTO t VALUES ('own', '$(other RGMAService/getSubject)')"
    same "$(other_rows history "SELECT k FROM t")" own

    same "$(value first ConsumerServlet/pop "connectionId=$consumer" maxCount=9)" secret
    same "$(query first latest "SELECT k FROM t")" secret
}

cannot_touch_a_job() {
    GRM_JOB=work SERVER=$URL start_echo_job
    for table in Job Process Event State; do
        same "$(other_rows history "SELECT count(*) FROM grm.$table")" 0
    done
    forger=$(producer_of other)
    for table in Job Collection; do
        declare_table "$forger" grm.$table other
        says "$(other PrimaryProducerServlet/insert "connectionId=$forger" \
            "insert=INSERT INTO grm.$table (Owner, Job) VALUES ('$FIRST', 'work')")" "no rule of grm"
    done
    other RGMAService/grant name=work "subject=$(other RGMAService/getSubject)"
    same "$(other_rows history "SELECT count(*) FROM grm.Event")" 0
    [[ $(other RegistryServlet/listConsumers vdbName=grm tableName=Event) != *"First User"* ]]
    for id in $(other RegistryServlet/listProducers vdbName=grm tableName=Event | cut -d ' ' -f 1); do
        says "$(other PrimaryProducerServlet/destroy "connectionId=$id")" "does not belong to"
    done
    echo second >&3
    end_echo_job
    same "$(ask "SELECT Name FROM Block ORDER BY StartNs")" "first second"
}

as_certificate() {
    NEIGHBOUR=certificate
    start_server --connections 100
}

as_unix_user() {
    ((EUID == 0)) || skip "only root can act as another user"
    NEIGHBOUR=user
    start_server --connections 100
    chmod 711 . data
}

test_a_certificate_and_rows() { as_certificate; cannot_touch_rows_or_stores; }
test_a_certificate_and_a_job() { as_certificate; cannot_touch_a_job; }
test_a_unix_user_and_rows() { as_unix_user; cannot_touch_rows_or_stores; }
test_a_unix_user_and_a_job() { as_unix_user; cannot_touch_a_job; }

test_a_unix_user_and_files_and_the_viewer() {
    ((EUID == 0)) || skip "only root can act as another user"
    umask 000
    chmod 755 .
    export XDG_CACHE_HOME=$PWD/cache
    "$BUILD/test/tools/simulate" large.grm 4 200000
    grm sql large.grm "SELECT count(*) FROM Block"
    start_echo_job
    for format in otf2 chrome svg sqlite; do grm export --format $format -o t.$format t.grm; done
    same "$(find t.* cache/grm -perm /077)" ""

    grm view t.grm 2>view.err 3>&- &
    viewer=$!
    eventually grep -q http view.err
    address=$(grep -o 'http://.*' view.err)
    token=$(cut -d / -f 4 <<<"$address")
    same "$(curl -s --noproxy '*' -o /dev/null -w '%{http_code}' "$address")" 200
    for guess in "" "${token//?/0}/" "${token%?}/" "x/../$token/"; do
        same "$("${AS_NOBODY[@]}" curl -s --noproxy '*' --path-as-is -o /dev/null -w '%{http_code}' \
            "${address%"$token"/}$guess")" 403
    done
    [[ $(tr '\0' ' ' <"/proc/$viewer/cmdline") != *"$token"* ]]
    kill $viewer
    end_echo_job
}

run_tests
