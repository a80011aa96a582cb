/* The tables of the server's databases. docs/formats.md describes them. Once released, they change
 * only with a new version and a migration. */
#pragma once

#include "common/db/mirror.h"

extern const struct database_layout sqlite_layout;   /* of DIR/rgma.db, and of a mirror's copy */
extern const struct database_layout postgres_layout; /* of a federation */
extern const struct mirrored_table shared_tables[];
