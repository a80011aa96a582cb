<vdb name="grid">
<rule action="R"/>

<table>CREATE TABLE Engine (Owner TEXT PRIMARY KEY, Address BIGINT PRIMARY KEY, Host TEXT NOT NULL,
        Architecture TEXT NOT NULL, Cores INTEGER NOT NULL, MemoryMB INTEGER NOT NULL,
        DiskMB INTEGER NOT NULL, Seconds INTEGER NOT NULL, Price DOUBLE NOT NULL, Serves TEXT NOT NULL,
        BusyCores INTEGER NOT NULL, Load DOUBLE NOT NULL)
    <rule>::R</rule><rule>WHERE Owner = [DN]::W</rule></table>

<table>CREATE TABLE Work (Owner TEXT PRIMARY KEY, Work TEXT PRIMARY KEY, Command TEXT, State TEXT,
        Waiting INTEGER, Running INTEGER, Succeeded INTEGER, Failed INTEGER, Reason TEXT,
        Submitted TIMESTAMP)
    <rule>WHERE Owner = [DN]::RW</rule></table>
<table>CREATE TABLE Task (Owner TEXT PRIMARY KEY, Work TEXT PRIMARY KEY, Computation BIGINT PRIMARY KEY,
        Task BIGINT PRIMARY KEY, Attempt INTEGER, Host TEXT, Started TIMESTAMP, Ended TIMESTAMP,
        Status INTEGER)
    <rule>WHERE Owner = [DN]::RW</rule></table>
<table>CREATE TABLE Cancel (Owner TEXT PRIMARY KEY, Work TEXT PRIMARY KEY)
    <rule>WHERE Owner = [DN]::RW</rule></table>

<table>CREATE TABLE Space (Owner TEXT PRIMARY KEY, Name TEXT PRIMARY KEY, Part BIGINT PRIMARY KEY,
        Address BIGINT NOT NULL, Host TEXT, Tuples BIGINT, Leased BIGINT, Waiting INTEGER)
    <rule>::R</rule><rule>WHERE Owner = [DN]::W</rule></table>
<table>CREATE TABLE Tuple (Owner TEXT PRIMARY KEY, Part BIGINT PRIMARY KEY, Number BIGINT PRIMARY KEY,
        Space TEXT, Fields TEXT, LeasedUntil TIMESTAMP)
    <rule>WHERE Owner = [DN]::RW</rule></table>

<!-- Nobody may write these four until the server's owner runs the bank, which adds the rule. -->
<table>CREATE TABLE Bank (Owner TEXT PRIMARY KEY, Address BIGINT NOT NULL, Host TEXT,
        PeriodSeconds DOUBLE, TopUpSeconds INTEGER)
    <rule>::R</rule></table>
<table>CREATE TABLE Member (Subject TEXT PRIMARY KEY)
    <rule>::R</rule></table>
<table>CREATE TABLE Account (Subject TEXT PRIMARY KEY, Cap BIGINT, Allowance BIGINT, Earnings BIGINT)
    <rule>WHERE Subject = [DN]::R</rule></table>
<table>CREATE TABLE Ledger (Number BIGINT NOT NULL, Time TIMESTAMP NOT NULL, Subject TEXT NOT NULL,
        Allowance BIGINT NOT NULL, Earnings BIGINT NOT NULL, Payee TEXT, Paid BIGINT NOT NULL, Work TEXT)
    <rule>WHERE Subject = [DN] OR Payee = [DN]::R</rule></table>

<table>CREATE TABLE Packet (Owner TEXT NOT NULL, Recipient TEXT NOT NULL, Address BIGINT NOT NULL,
        Link BIGINT NOT NULL, Number BIGINT NOT NULL, Received BIGINT NOT NULL, Data TEXT)
    <rule>WHERE Owner = [DN]::W</rule><rule>WHERE Recipient = [DN]::R</rule></table>
</vdb>
