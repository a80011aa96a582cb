#!/bin/bash
# Static queries, against handlers that play back a file.
. test/support/https.bash

# chunk ATTRIBUTES CONTENT
chunk() {
    printf '<?xml version="1.0"?>\n<edg:XMLResponse xmlns:edg="x"><XMLResultSet %s>%s%s' "$1" \
        "<metadata><name>site</name><type>12</type><table>default.t</table>" \
        "<name>n</name><type>${TYPE:-4}</type><table>default.t</table></metadata>$2"
    echo '</XMLResultSet></edg:XMLResponse>'
}

row() {
    printf '<row><col>%s</col><col>%s</col></row>' "$1" "$2"
}

# handle CERTIFICATE PREDICATE: answers one query with standard input.
handle() {
    : >handler.log
    "$PROGRAMS/handler" "pki/$1.pem" >handler.log <&0 &
    eventually grep -q . handler.log
    id=$(value first OnDemandProducerServlet/createOnDemandProducer hostName=localhost \
        "port=$(<handler.log)")
    same "$(value first OnDemandProducerServlet/declareTable "connectionId=$id" tableName=default.t \
        "predicate=${2:-}")" OK
}

start() {
    start_server
    create_table first "CREATE TABLE t (site VARCHAR(5), n INTEGER, secret INTEGER)" "$@"
}

test_chunks_nulls_and_warnings_of_several_handlers_come_through() {
    start ::RW
    handle first < <(
        chunk "" "$(row 'a&amp;b' 1)<message>stale</message>"
        chunk 'endOfResults="true"' '<row><col/><col isNull="true"/></row>'
    )
    handle second < <(chunk 'endOfResults="true"' "$(row c -2)")
    same "$(query second static "SELECT n, site FROM t")" "-2,c 1,a&b NULL,"
    same "$(<err)" "warning: stale"
}

test_rows_against_the_predicate_or_the_rules_are_left_out() {
    start "WHERE n < 9::W" "WHERE n > 0::R"
    handle first "WHERE site = 'a'" < <(
        chunk 'endOfResults="true"' "$(row a 0)$(row a 1)$(row b 2)$(row a 9)"
    )
    same "$(query second static "SELECT site, n FROM t")" a,1
    holds err "do not meet the producer's predicate.*No rule lets the producer.*No rule lets you"
}

test_a_rule_on_a_column_that_is_not_selected_admits_nothing() {
    start ::W "WHERE secret IS NULL::R"
    handle first < <(chunk 'endOfResults="true"' "$(row a 1)")
    same "$(query second static "SELECT site, n FROM t")" ""
    holds err "Some tuples omitted"
}

test_each_failure_of_a_handler_ends_the_query_with_a_warning() {
    start ::RW
    issue stranger /CN=Stranger -
    handle first < <(TYPE=12 chunk 'endOfResults="true"' "$(row a 1)")
    handle first < <(chunk 'endOfResults="true"' "$(row a many)")
    handle first <<<'<edg:XMLResponse><XMLException><message>no disk</message></XMLException></edg:XMLResponse>'
    handle first <<<'<<</edg:XMLResponse>'
    handle stranger < <(chunk 'endOfResults="true"' "$(row a 1)")
    handle first < <(chunk "" "$(row b 2)")
    same "$(query second static "SELECT site, n FROM t")" b,2
    for cause in "not given as INTEGER" "cannot hold 'many'" "The handler failed: no disk" \
        "line 1: " "certificate is refused" "closed the connection early"; do
        holds err "$cause"
    done
    query second static "SELECT site, n FROM t"
    holds err "Connection refused"
}

test_a_timeout_ends_the_wait_for_a_silent_handler() {
    start ::RW
    mkfifo silence
    exec 3<>silence
    handle first <&3
    id=$(value first ConsumerServlet/createConsumer queryType=static timeoutSec=1 \
        "select=SELECT n FROM t")
    sleep 1.3
    says "$(call first ConsumerServlet/pop "connectionId=$id" maxCount=9)" "aborted"
    same "$(value first ConsumerServlet/hasAborted "connectionId=$id")" true
}

test_a_handler_must_be_on_its_creators_host() {
    start ::RW
    elsewhere=(first OnDemandProducerServlet/createOnDemandProducer hostName=192.0.2.1 port=9)
    says "$(value "${elsewhere[@]}")" "p: a handler must be on its producer's own host"
    says "$(value first ConsumerServlet/createConsumer queryType=static \
        "select=SELECT n + 1 FROM t")" "may only select columns"
    kill "$server"
    wait
    start_server --any-handler-host
    [[ $(value "${elsewhere[@]}") =~ ^[0-9]+$ ]]
}

run_tests
