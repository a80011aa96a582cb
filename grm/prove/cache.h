/* Keeps the index of a large, finished trace for the next time. It can always be made again, so
 * nothing here fails: an index that cannot be written, or is not right, is simply not used. */
#pragma once

#include "grm/prove/scene.h"

/* For a scene that has indexed nothing yet. Returns whether it now has the whole index. */
bool cache_load(struct scene *scene);
/* For a scene that has indexed all of a trace which was finished when it was opened. */
void cache_save(struct scene *scene);
