/* The memory that a traced process shares with its local monitor: one sparse memfd.
 *
 *     header | rings | definitions | chunks
 *
 * A thread appends records to its ring, which is a circle of chunks. When the next chunk is still
 * unread, it puts a new one into the circle, so a ring is only as large as the bursts that it has
 * seen. Definitions are only ever appended, and so never dropped.
 *
 * The process can write anything here. The monitor copies each value once, and checks it. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

/* Changes with the layout: a program may have been linked with another release's recorder. */
#define ARENA_MAGIC UINT64_C(0x33616e6572616d67)

/* Names the local monitor's socket. The first event connects to it, and sends the memfd and a
 * pidfd. Any later connection is a doorbell. */
#define MONITOR_VARIABLE "GRM_MONITOR"
/* With these two, a process that finds no monitor starts one, and hands it the socket. */
#define MONITOR_PROGRAM_VARIABLE "GRM_MONITOR_PROGRAM"
#define TICKET_VARIABLE "GRM_TICKET"
enum { MONITOR_LISTENER = 3 };

#define ARENA_MAX_SIZE ((size_t)4 << 30)
#define ARENA_MIN_SIZE ((size_t)1 << 20)
#define ARENA_HEADER_SIZE ((size_t)64 << 10) /* a whole page on any machine */
#define CHUNK_SIZE ((size_t)32 << 10)
#define RING_MAX_CHUNKS 256

/* Stands for NULL in a record, and for a wildcard in a post. */
#define RECORD_NONE INT32_MIN

/* These two communicators have fixed ids. Messages recorded by hand never meet MPI's. */
enum { COMM_WORLD, COMM_BY_HAND, COMM_FIRST_HASHED };

#define COMM_NONE UINT32_MAX

enum { MUTABLE_POINTS = 60 << 13 };

struct arena_header {
    uint64_t magic;
    uint64_t address;        /* where the process has it mapped */
    uint64_t inherited_size; /* of the definitions copied from a parent */
    uint64_t start_ticks;
    int32_t pid;
    uint8_t uses_counter; /* else ticks are monotonic nanoseconds */
    char program[256];
    _Atomic uint8_t concurrent; /* several threads may be in MPI at once; set before `rank` */
    _Atomic int64_t world;
    _Atomic int32_t rank; /* set after `world` */
    _Atomic uint32_t ring_count;
    _Atomic uint64_t definitions_size;
    _Atomic uint64_t lost;      /* by threads for which there was no ring */
    _Atomic uint32_t exited;    /* in good order */
    _Atomic uint32_t delivered; /* the monitor's answer to that; a futex */
    _Atomic uint32_t progress;  /* changes while a backlog is leaving the host */
    _Atomic uint32_t resolving; /* the monitor is reading debug information, which may take long */
};

/* After the header comes a bit for each point. The monitor sets those of the functions that it no
 * longer wants. */
static inline _Atomic uint8_t *arena_muted(struct arena_header *header)
{
    return (_Atomic uint8_t *)header + ARENA_HEADER_SIZE - MUTABLE_POINTS / 8;
}

struct ring {
    /* The thread writes these. While `busy` or `held` is set it may yet append a record from the
     * past, which is how the monitor knows its watermark to be true. */
    char *_Atomic head; /* publishes the records before it */
    char *limit;        /* of the present chunk, less room for a jump */
    _Atomic uint8_t busy, held;
    _Atomic uint64_t lost; /* since the last record */
    uint64_t first_chunk;  /* as an offset */

    /* The recorder's own. */
    struct chunk *chunk;
    uint32_t entered, chunk_count;
    struct ring *nested; /* for signal handlers that interrupt this ring's thread */

    alignas(64) _Atomic uint32_t released; /* the monitor's count of chunks read to the end */
    struct ring *next_free;                /* the recorder's, once the thread has ended */
};

/* The start of each chunk. Only the recorder uses it. */
struct chunk {
    struct chunk *next;
};

enum record_kind {
    /* struct record */
    RECORD_BEGIN,
    RECORD_END,
    RECORD_MARK,
    RECORD_POLL,   /* a failed one: `ticks` is its end, and `small` its length */
    RECORD_THREAD, /* from here on the ring is that of thread `small` */
    RECORD_JUMP,   /* go on at offset `ticks` */
    /* struct value_record */
    RECORD_COUNTER,
    RECORD_LOST,
    RECORD_STALL, /* until `number` */
    /* struct message_record: `small` is the peer or root */
    RECORD_SEND,
    RECORD_POST,
    RECORD_RECEIVE,
    RECORD_CANCEL,
    RECORD_OPERATION, /* a begin: of a collective, a probe, or a call that only has bytes */
    /* struct row_record */
    RECORD_ROW,
    RECORD_KIND_COUNT,
};

enum {
    RECORD_KIND_MASK = 0x1f,
    RECORD_OPENS = 0x20,  /* a message record that also begins its block */
    RECORD_CLOSES = 0x40, /* or ends it */
    RECORD_HIDDEN = 0x80, /* a begin during a pause, which only keeps the ends in step */
    RECORD_POINT_SHIFT = 8,
    MAX_POINTS = 1 << 24,
};

struct record {
    uint64_t ticks;
    uint32_t what; /* kind, flags and point */
    int32_t small;
};

struct value_record {
    struct record record;
    union {
        double real;
        uint64_t number;
    };
};

struct message_record {
    struct record record;
    int32_t tag;
    uint32_t comm;
    int64_t bytes;   /* negative for NULL */
    int64_t request; /* the same */
};

enum { ROW_MAX_VALUES = 16, ROW_MAX_TEXT = 1023, ROW_TYPE_BITS = 2 };

/* Then a word for each value. That of text is its size, and the text follows, padded to a word. */
struct row_record {
    struct record record; /* `small` is the size of it all, and the point's name is the table's */
    uint64_t types;       /* of enum grmtrace_type, from the lowest bits up to the first 0 */
};

enum definition_kind {
    DEFINITION_COMM,
    /* These are points. */
    DEFINITION_MACRO,    /* knows its file and line */
    DEFINITION_CALL,     /* its site is that of the call which returns to its address */
    DEFINITION_FUNCTION, /* its name and site are those of the function at its address */
};

/* Points are numbered from 1, in order; 0 is no point. */
struct definition {
    uint32_t size; /* with what follows, and a multiple of 8 */
    uint32_t kind;
    uint32_t number;    /* of the point or the communicator */
    uint32_t count;     /* the point's line, or the communicator's members */
    uint32_t name_size; /* 0 for a point with no name */
    uint32_t build;     /* the start of its module's build id; 0 if that has none */
    uint64_t address;   /* as in the module's file */
    uint64_t key;       /* these two are the recorder's own */
    uint64_t chain;
    /* Then the point's name, file and module, each with a zero byte; or the members' world ranks.
     */
};

/* Where each part starts, in an arena whose size is a power of two. */
struct arena_layout {
    size_t rings, definitions, chunks, size;
};

static inline struct arena_layout arena_layout(size_t size)
{
    size_t definitions =
        ARENA_HEADER_SIZE + (size / 512 > ARENA_HEADER_SIZE ? size / 512 : ARENA_HEADER_SIZE);

    return (struct arena_layout){ARENA_HEADER_SIZE, definitions, definitions + size / 8, size};
}

static inline size_t arena_max_rings(struct arena_layout layout)
{
    return (layout.definitions - layout.rings) / sizeof(struct ring);
}

static inline uint64_t counter_read(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;

    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#endif
}
