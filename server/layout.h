/* The tables of the server's database, DIR/rgma.db. docs/formats.md describes them. Once released,
 * they change only with a new version and a migration. */
#pragma once

#include "common/db/database.h"

static const struct database_layout server_layout = {
    1,
    "CREATE TABLE definition (id INTEGER PRIMARY KEY, vdb TEXT NOT NULL, document TEXT NOT NULL);"
    "CREATE TABLE store (id INTEGER PRIMARY KEY AUTOINCREMENT, owner TEXT NOT NULL,"
    "    name TEXT NOT NULL COLLATE NOCASE, keeps_latest INTEGER NOT NULL, UNIQUE (owner, name));"
    "CREATE TABLE archive (id INTEGER PRIMARY KEY AUTOINCREMENT,"
    "    store INTEGER NOT NULL REFERENCES store ON DELETE CASCADE, table_id INTEGER NOT NULL,"
    "    checkpoint INTEGER NOT NULL DEFAULT 0, UNIQUE (store, table_id));"
    "CREATE TABLE frame (serial INTEGER PRIMARY KEY AUTOINCREMENT,"
    "    archive INTEGER NOT NULL REFERENCES archive ON DELETE CASCADE, arrival INTEGER NOT NULL,"
    "    newest INTEGER NOT NULL, row_count INTEGER NOT NULL, bytes BLOB NOT NULL);"
    "CREATE INDEX frame_by_archive ON frame (archive);"
    "CREATE TABLE latest (archive INTEGER NOT NULL REFERENCES archive ON DELETE CASCADE,"
    "    bytes BLOB NOT NULL);"
    "CREATE INDEX latest_by_archive ON latest (archive);"
    "CREATE TRIGGER drop_archives AFTER DELETE ON definition"
    "    BEGIN DELETE FROM archive WHERE table_id = old.id; END;"
    "CREATE TABLE token (id INTEGER PRIMARY KEY AUTOINCREMENT, digest BLOB NOT NULL UNIQUE,"
    "    subject TEXT NOT NULL, label TEXT NOT NULL, expiry INTEGER NOT NULL);"
    "CREATE TABLE permit (grantee TEXT NOT NULL, grantor TEXT NOT NULL, name TEXT NOT NULL,"
    "    PRIMARY KEY (grantee, grantor, name));",
};
