/* PROVE's index in the cache folder. One that cannot be written, or is not right, is not used. */
#pragma once

#include "grm/prove/scene.h"

/* For a scene that has indexed nothing yet. Returns whether it now has the whole index. */
bool cache_load(struct scene *scene);
/* For a scene that has indexed all of its trace. */
void cache_save(struct scene *scene);
