/* A circular list whose links live in its members. */
#pragma once

#include <stddef.h>

/* Both a list's head and a member's link. Start either with list_init(). */
struct list {
    struct list *previous, *next;
};

#define LIST_MEMBER(link, type, field) ((type *)((char *)(link) - offsetof(type, field)))

/* The body may remove the present member. */
#define LIST_EACH(type, name, head, field) \
    for (typeof(type) *name = LIST_MEMBER((head)->next, type, field), *name##_next = NULL; \
         &(name)->field != (head) && \
         (name##_next = LIST_MEMBER((name)->field.next, type, field), 1); \
         (name) = name##_next)

static inline void list_init(struct list *list)
{
    list->previous = list->next = list;
}

/* For a member's link: whether it is in no list. */
static inline bool list_empty(const struct list *list)
{
    return list->next == list;
}

static inline void list_append(struct list *head, struct list *link)
{
    *link = (struct list){head->previous, head};
    head->previous->next = link;
    head->previous = link;
}

static inline void list_remove(struct list *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    list_init(link);
}

static inline void list_remove_first(struct list *head)
{
    head->next = head->next->next;
    head->next->previous = head;
}
