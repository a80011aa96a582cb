#!/bin/bash
# The bank, and work that is paid for. The server's certificate is the administrator's.
. test/support/sharing.bash

# start_bank [OPTION]...
start_bank() {
    service host bank bank --period 0.1 "$@" caps
    bank=$started
}

# start_market CAP: a core of the second user's engine costs a credit a second.
start_market() {
    start_grid
    printf '\xef\xbb\xbf# members\r\n%s %s\r\n0\t"%s"\r\n' "$1" "$FIRST" "$SECOND" >caps
    start_bank
    service second engine engine --allow '*' --price 60 --cores 2
    engine=$started
}

balance_of() {
    as "$1" rgma-grid balance --format csv | tail -n 1
}

# Each balance is what the ledger says, none is below zero, and no credit has come or gone.
books_add_up() {
    local ledger
    ledger=$(as host rows "SELECT Subject, sum(Allowance), sum(Earnings) FROM (SELECT Subject, Allowance, Earnings
        FROM grid.Ledger UNION ALL SELECT Payee, 0, Paid FROM grid.Ledger WHERE Payee IS NOT NULL) GROUP BY 1" H)
    [[ $ledger == *,* && $ledger != *,-* ]] &&
        as host gives "$ledger" "SELECT Subject, Allowance, Earnings FROM grid.Account ORDER BY 1" &&
        as host gives 0,1 "SELECT sum(iif(Payee IS NULL, 0, Allowance + Earnings + Paid)), count(*) = max(Number)
            FROM grid.Ledger" H
}

test_work_is_charged_to_the_allowance_and_earns() {
    start_market 10
    same "$(balance_of first)" 10.0,0.0,10.0
    submit --cores 2 sleep 0.5
    eventually books_add_up
    same "$(as second rows "SELECT Earnings BETWEEN 1e6 AND 4e6 FROM grid.Account")" 1
    before=$(balance_of second)
    as second submit true
    same "$(balance_of second)" "$before"

    service first own engine --allow '*' --price 60 --cores 3
    as second submit --cores 3 true
    eventually as second gives 1 "SELECT count(*) > 0 FROM grid.Ledger WHERE Earnings < 0" H
    eventually books_add_up
}

test_work_that_cannot_be_paid_for_stands_still_until_the_top_up() {
    start_market 0.35
    # shellcheck disable=SC2016
    submit sh -c 'for n in $(seq 20); do echo $n; sleep 0.05; done' >out 2>err &
    job=$!
    eventually grep -q "waiting: your credits do not cover" err
    submit echo second >>out 2>second.err &
    other=$!
    eventually grep -q "waiting: your credits do not cover" second.err
    sleep 1
    (($(wc -l <out) < 12))
    kill $bank
    wait $bank
    sed -i 's/0\.35/9/' caps
    start_bank --top-up 1
    wait $job
    wait $other
    holds out '^20$'
    eventually books_add_up
}

test_only_the_administrator_writes_the_accounts() {
    start_market 5
    refuses 1 "a bank is running already" as host rgma-grid bank caps
    for row in "Account VALUES ('$FIRST', 1, 1, 1)" "Member VALUES ('x')" "Bank VALUES ('$FIRST', 1, '', 1, 1)" \
        "Ledger VALUES (9, '2027-01-01 00:00:00', '$FIRST', 9, 9, NULL, 0, NULL)"; do
        exits 1 rgma -c "INSERT INTO grid.$row"
        holds err "no rule"
    done
    same "$(rows "SELECT Cap FROM grid.Account")" 5000000
    refuses 1 "has no account" as host rgma-grid balance
    issue third "/O=Test/CN=Third User" ca basicConstraints=CA:FALSE
    X509_USER_PROXY=pki/third.pem rgma-grid submit true 2>err &
    eventually grep -q "waiting: you have no account" err
    echo "lots $FIRST" >caps
    eventually grep -q 'keeping the caps as they were: caps: the line that starts with "lots"' bank.log
    kill $bank
    wait $bank
    : >caps
    refuses 1 "the bank is for the server's owner" rgma-grid bank caps
    refuses 1 "no bank is running" rgma-grid balance
}

# One after another, at moments that $SEED draws; the worker is one more beside the confined ones.
test_results_count_once_and_credits_add_up_whoever_is_killed() {
    RANDOM=${SEED:-1}
    tasks=$((150 * ${ROUNDS:-1}))
    start_market 100000
    service first space space --data part s
    space=$started
    "$PROGRAMS/tuples" put_tasks $tasks &
    "$PROGRAMS/tuples" collect $tasks >results &
    master=$!
    (cd job && exec rgma-grid submit --array 2 --space s "$PROGRAMS/tuples" work 40) 2>err &
    confined=$!
    "$PROGRAMS/tuples" work 40 &
    worker=$!
    for ((kills = 0; kills < 8 * ${ROUNDS:-1}; kills++)); do
        sleep "0.$((RANDOM % 5))$((RANDOM % 10))"
        case $(((kills + ${SEED:-1}) % 4)) in
        0) crash $space && service first space space --data part s && space=$started ;;
        1) crash $engine && service second engine engine --allow '*' --price 60 --cores 2 && engine=$started ;;
        2) crash $bank && start_bank ;;
        3)
            kill -KILL $worker 2>/dev/null || true
            "$PROGRAMS/tuples" work 40 &
            worker=$!
            ;;
        esac
    done
    wait $master
    wait $confined
    same "$(sort -n results | xargs)" "$(seq -s ' ' $tasks)"
    exits 1 rgma-grid read --wait 0 s '?' '?'
    eventually books_add_up
    same "$(as second rows "SELECT Earnings > 0 FROM grid.Account")" 1
}

test_the_ledger_and_running_work_outlast_the_server() {
    start_market 50
    submit sh -c 'echo begun; sleep 1; echo ended' >out 2>err &
    job=$!
    eventually grep -q begun out
    crash "$server"
    port=${URL##*:}
    PORT=${port%%/*} start_server
    wait $job
    same "$(xargs <out)" "begun ended"
    eventually books_add_up
}

run_tests
