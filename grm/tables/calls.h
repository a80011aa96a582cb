/* What a block's name says about it. */
#pragma once

enum call_class {
    CALL_OWN, /* the program's own work */
    CALL_OPENMP_WAIT,
    /* The rest are MPI's or PVM's. */
    CALL_START,
    CALL_FINISH,
    CALL_SEND, /* which may wait for the receiver */
    CALL_START_SEND,
    CALL_POST,
    CALL_RECEIVE,
    CALL_PROBE,
    CALL_WAIT,
    CALL_POLL,
    CALL_COLLECTIVE,
    CALL_FILE,
    CALL_OTHER,
};

/* `name` may be NULL. */
enum call_class call_class_of(const char *name);

/* Whether it may last until another process has done something. */
static inline bool call_may_wait(enum call_class class)
{
    return class > CALL_OPENMP_WAIT && class != CALL_START_SEND && class != CALL_POST;
}

/* Whether it starts something that a later MPI_Wait may wait for, and that makes no event. */
bool call_starts_unseen_work(const char *name);
/* Whether no process can leave this collective before all have entered it. */
bool call_needs_everyone(const char *name);

#define COLOUR_SIZE 24

/* For CSS and SVG, on a light or a dark ground. */
const char *call_colour(const char *name, char colour[COLOUR_SIZE]);
