#include "common/base/caller.h"

#include <string.h>

struct caller *caller_create(const char *subject, struct error *err)
{
    size_t size = strlen(subject) + 1;
    struct caller *caller = malloc(sizeof *caller + size);

    if (caller)
        *caller = (struct caller){.references = 1, .subject = memcpy(caller + 1, subject, size)};
    else
        error_no_memory(err);
    return caller;
}

int caller_add_fqan(struct caller *caller, const char *fqan, struct error *err)
{
    char *copy = strdup(fqan);

    if (copy && ARRAY_PUSH(caller->fqans, copy))
        return 0;
    free(copy);
    return error_no_memory(err);
}

int caller_add_grant(struct caller *caller, const char *grantor, const char *name,
                     struct error *err)
{
    struct grant grant = {strdup(grantor), strdup(name)};

    if (grant.grantor && grant.name && ARRAY_PUSH(caller->grants, grant))
        return 0;
    free(grant.grantor);
    free(grant.name);
    return error_no_memory(err);
}

static bool holds(const struct caller *caller, struct grant grant)
{
    for (size_t i = 0; i < caller->grants.count; i++)
        if (!strcmp(caller->grants.items[i].name, grant.name) &&
            !strcmp(caller->grants.items[i].grantor, grant.grantor))
            return true;
    return false;
}

struct caller *caller_less_revoked(struct caller *caller, const struct caller *later,
                                   struct error *err)
{
    const struct grant *grants = caller->grants.items;
    size_t kept = 0;

    while (kept < caller->grants.count && holds(later, grants[kept]))
        kept++;
    if (kept == caller->grants.count)
        return caller_share(caller);

    struct caller *copy = caller_create(caller->subject, err);
    bool failed = !copy;
    for (size_t i = 0; !failed && i < caller->fqans.count; i++)
        failed = caller_add_fqan(copy, caller->fqans.items[i], err) < 0;
    for (size_t i = 0; !failed && i < caller->grants.count; i++)
        failed = holds(later, grants[i]) &&
                 caller_add_grant(copy, grants[i].grantor, grants[i].name, err) < 0;
    if (failed) {
        caller_release(copy);
        return NULL;
    }
    return copy;
}

struct caller *caller_share(struct caller *caller)
{
    caller->references++;
    return caller;
}

void caller_release(struct caller *caller)
{
    if (!caller || --caller->references)
        return;
    for (size_t i = 0; i < caller->fqans.count; i++)
        free(caller->fqans.items[i]);
    for (size_t i = 0; i < caller->grants.count; i++) {
        free(caller->grants.items[i].grantor);
        free(caller->grants.items[i].name);
    }
    free(caller->grants.items);
    free(caller->fqans.items);
    free(caller);
}
