/* The listening side of links, for a process with an event loop. */
#pragma once

#include "grid/link/member.h"

/* Subjects, one on each line. "*" is anyone. */
bool subjects_include(const char *subjects, const char *subject);

/* Start with it zeroed but for the first three. It lasts as long as the process. */
struct service {
    const struct member *member;
    bool (*serves)(const char *subject); /* besides its owner */
    /* Takes over the socket, and copies the subject if it keeps that. */
    void (*accept)(int fd, const char *subject);
    int64_t address, last_refusal;
    struct subscriber callers;
    int arrivals; /* where the thread that waits for tunnels announces them */
};

int service_start(struct service *service, struct error *err);
