/* The tables of the VDB grm, described once: grm.xml, the C enums and the definitions that trace
 * readers use all come from here. docs/tables.md says what the columns mean.
 * This file includes nothing, because grm.xml.in includes it. */
#pragma once

/* clang-format off */

/* What producers publish, and traces hold. */
#define PUBLISHED_TABLES(TABLE) \
    TABLE(Collection) TABLE(Job) TABLE(Clock) TABLE(Process) TABLE(State) \
    TABLE(CommMember) TABLE(Event) TABLE(Source) TABLE(Dropped) TABLE(UserEvent)

/* What a trace's reader works out from Event. */
#define DERIVED_TABLES(TABLE) TABLE(Block) TABLE(Message) TABLE(Collective)

/* What grm/analysis makes of it all. */
#define ANALYSIS_TABLES(TABLE) \
    TABLE(Finding) TABLE(Efficiency) TABLE(Wait) TABLE(CriticalPath) TABLE(Profile) TABLE(Standing)

#define ALL_TABLES(TABLE) PUBLISHED_TABLES(TABLE) DERIVED_TABLES(TABLE) ANALYSIS_TABLES(TABLE)

#define COLUMNS_Collection(X, t) X(t, Job, TEXT) X(t, Number, BIGINT) X(t, Done, INTEGER)

#define COLUMNS_Job(X, t) \
    X(t, Job, TEXT, KEY) \
    X(t, Command, TEXT) X(t, Host, TEXT) X(t, StartNs, BIGINT) X(t, EndNs, BIGINT) \
    X(t, ExitStatus, INTEGER) X(t, Monitor, BIGINT)

#define COLUMNS_Process(X, t) \
    X(t, Job, TEXT, KEY) \
    X(t, Process, BIGINT, KEY) X(t, World, BIGINT) X(t, Rank, INTEGER) X(t, Host, TEXT) \
    X(t, Pid, INTEGER) X(t, Program, TEXT) X(t, Status, TEXT) X(t, StartNs, BIGINT) \
    X(t, EndNs, BIGINT) X(t, Lost, BIGINT) X(t, Balance, BIGINT) X(t, Concurrent, INTEGER) \
    X(t, Monitor, BIGINT)

#define COLUMNS_Clock(X, t) \
    X(t, Job, TEXT, KEY) \
    X(t, Monitor, BIGINT, KEY) X(t, Host, TEXT) X(t, WatermarkNs, BIGINT) X(t, Running, INTEGER) \
    X(t, Collected, BIGINT) X(t, SampleNs, BIGINT) X(t, OffsetNs, BIGINT) X(t, ErrorNs, BIGINT) \
    X(t, Drift, DOUBLE)

#define COLUMNS_State(X, t) \
    X(t, Job, TEXT, KEY) \
    X(t, Process, BIGINT, KEY) X(t, Rank, INTEGER) X(t, Thread, INTEGER, KEY) \
    X(t, Name, TEXT) X(t, Site, TEXT) X(t, Depth, INTEGER) X(t, SinceNs, BIGINT) \
    X(t, Monitor, BIGINT)

#define COLUMNS_CommMember(X, t) \
    X(t, Job, TEXT) \
    X(t, World, BIGINT) X(t, Comm, BIGINT) X(t, CommRank, INTEGER) X(t, Rank, INTEGER)

#define COLUMNS_Event(X, t) \
    X(t, Job, TEXT) \
    X(t, Process, BIGINT) X(t, Rank, INTEGER) X(t, Thread, INTEGER) X(t, TimeNs, BIGINT) \
    X(t, Kind, TEXT) X(t, Name, TEXT) X(t, Site, TEXT) X(t, Peer, INTEGER) X(t, Tag, INTEGER) \
    X(t, Comm, BIGINT) X(t, Bytes, BIGINT) X(t, Request, BIGINT) X(t, Value, DOUBLE) \
    X(t, OutsideNs, BIGINT)

#define COLUMNS_Source(X, t) X(t, Job, TEXT) X(t, File, TEXT) X(t, Path, TEXT)

#define COLUMNS_Dropped(X, t) \
    X(t, Job, TEXT) X(t, Name, TEXT) X(t, Site, TEXT) X(t, Reason, TEXT) X(t, TimeNs, BIGINT)

#define SLOT(X, t, n) X(t, Integer##n, BIGINT) X(t, Real##n, DOUBLE) X(t, Text##n, TEXT)
#define SLOTS(X, t, a, b, c, d) SLOT(X, t, a) SLOT(X, t, b) SLOT(X, t, c) SLOT(X, t, d)
#define COLUMNS_UserEvent(X, t) \
    X(t, Job, TEXT) \
    X(t, Process, BIGINT) X(t, Rank, INTEGER) X(t, Thread, INTEGER) X(t, TimeNs, BIGINT) \
    X(t, Definition, TEXT) SLOTS(X, t, 1, 2, 3, 4) SLOTS(X, t, 5, 6, 7, 8) \
    SLOTS(X, t, 9, 10, 11, 12) SLOTS(X, t, 13, 14, 15, 16)

#define COLUMNS_Block(X, t) \
    X(t, Job, TEXT) \
    X(t, Process, BIGINT) X(t, Rank, INTEGER) X(t, Thread, INTEGER) X(t, Name, TEXT) \
    X(t, Site, TEXT) X(t, Depth, INTEGER) X(t, StartNs, BIGINT) X(t, DurationNs, BIGINT) \
    X(t, SelfNs, BIGINT) X(t, Open, INTEGER) X(t, Calls, BIGINT) X(t, Bytes, BIGINT)

#define COLUMNS_Message(X, t) \
    X(t, Job, TEXT) \
    X(t, Sender, INTEGER) X(t, Receiver, INTEGER) X(t, SenderProcess, BIGINT) \
    X(t, ReceiverProcess, BIGINT) X(t, Tag, INTEGER) X(t, Comm, BIGINT) X(t, Bytes, BIGINT) \
    X(t, SendNs, BIGINT) X(t, ReceiveNs, BIGINT) X(t, WaitNs, BIGINT) X(t, World, BIGINT)

#define COLUMNS_Collective(X, t) \
    X(t, Job, TEXT) \
    X(t, Process, BIGINT) X(t, Rank, INTEGER) X(t, Comm, BIGINT) X(t, Number, BIGINT) \
    X(t, Name, TEXT) X(t, Root, INTEGER) X(t, Bytes, BIGINT) X(t, StartNs, BIGINT) \
    X(t, DurationNs, BIGINT) X(t, WaitNs, BIGINT) X(t, World, BIGINT)

#define COLUMNS_Finding(X, t) \
    X(t, Job, TEXT) X(t, Number, INTEGER) X(t, Kind, TEXT) X(t, Text, TEXT) \
    X(t, CostNs, BIGINT) X(t, Share, DOUBLE) X(t, CauseRank, INTEGER) X(t, CauseName, TEXT) \
    X(t, CauseSite, TEXT) X(t, Name, TEXT) X(t, Site, TEXT) X(t, Process, BIGINT) \
    X(t, StartNs, BIGINT) X(t, DurationNs, BIGINT)

#define COLUMNS_Efficiency(X, t) \
    X(t, Job, TEXT) X(t, World, BIGINT) X(t, Workers, INTEGER) X(t, ElapsedNs, BIGINT) \
    X(t, UsefulNs, BIGINT) X(t, LoadBalance, DOUBLE) X(t, Communication, DOUBLE) \
    X(t, Parallel, DOUBLE)

#define COLUMNS_Wait(X, t) \
    X(t, Job, TEXT) X(t, Kind, TEXT) X(t, Name, TEXT) X(t, Site, TEXT) \
    X(t, CauseProcess, BIGINT) X(t, CauseRank, INTEGER) X(t, CauseName, TEXT) \
    X(t, CauseSite, TEXT) X(t, Calls, BIGINT) X(t, WaitNs, BIGINT)

#define COLUMNS_CriticalPath(X, t) \
    X(t, Job, TEXT) X(t, Process, BIGINT) X(t, Rank, INTEGER) X(t, Name, TEXT) X(t, Site, TEXT) \
    X(t, PathNs, BIGINT)

#define COLUMNS_Profile(X, t) \
    X(t, Job, TEXT) X(t, Process, BIGINT) X(t, Rank, INTEGER) X(t, Thread, INTEGER) \
    X(t, Name, TEXT) X(t, Site, TEXT) X(t, Calls, BIGINT) X(t, SelfNs, BIGINT) \
    X(t, WaitNs, BIGINT)

#define COLUMNS_Standing(X, t) \
    X(t, Job, TEXT) X(t, Process, BIGINT) X(t, Rank, INTEGER) X(t, State, TEXT) \
    X(t, Name, TEXT) X(t, Site, TEXT) X(t, StartNs, BIGINT) X(t, DurationNs, BIGINT) \
    X(t, WaitsFor, TEXT) X(t, Hint, TEXT)

/* clang-format on */
