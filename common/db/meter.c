#include "common/db/meter.h"

#include "common/base/tab.h"

#include <sqlite3.h>

static sqlite3_mem_methods heap;
static sqlite3_vfs *files;
static thread_local struct error refusal;

/* It lies behind the system's own file. */
struct scratch_file {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *original;
    size_t size;
};

static void *allocate(int size)
{
    return tab_charge(tab_at_work, GOOD_QUERY_MEMORY, (size_t)size, &refusal) < 0
               ? NULL
               : heap.xMalloc(size);
}

static void release(void *memory)
{
    tab_refund(tab_at_work, GOOD_QUERY_MEMORY, (size_t)heap.xSize(memory));
    heap.xFree(memory);
}

static void *reallocate(void *memory, int size)
{
    if (tab_charge(tab_at_work, GOOD_QUERY_MEMORY, (size_t)size, &refusal) < 0)
        return NULL;
    tab_refund(tab_at_work, GOOD_QUERY_MEMORY, (size_t)heap.xSize(memory));
    return heap.xRealloc(memory, size);
}

static struct scratch_file *scratch_of(sqlite3_file *file)
{
    return (struct scratch_file *)((char *)file + files->szOsFile);
}

static int write_scratch(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset)
{
    struct scratch_file *scratch = scratch_of(file);
    size_t end = (size_t)(offset + size);

    if (end > scratch->size) {
        if (tab_charge(tab_at_work, GOOD_QUERY_FILES, end - scratch->size, &refusal) < 0)
            return SQLITE_FULL;
        scratch->size = end;
    }
    return scratch->original->xWrite(file, data, size, offset);
}

static int close_scratch(sqlite3_file *file)
{
    tab_refund(tab_at_work, GOOD_QUERY_FILES, scratch_of(file)->size);
    return scratch_of(file)->original->xClose(file);
}

/* Only a temporary file has no name. */
static int open_file(sqlite3_vfs *, const char *name, sqlite3_file *file, int flags, int *given)
{
    int status = files->xOpen(files, name, file, flags, given);

    if (status == SQLITE_OK && !name) {
        struct scratch_file *scratch = scratch_of(file);

        *scratch = (struct scratch_file){*file->pMethods, file->pMethods, 0};
        scratch->methods.xWrite = write_scratch;
        scratch->methods.xClose = close_scratch;
        file->pMethods = &scratch->methods;
    }
    return status;
}

int meter_install(struct error *err)
{
    static sqlite3_vfs metered_files;

    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &heap);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* which takes a lock for each allocation */

    sqlite3_mem_methods metered_heap = heap;
    metered_heap.xMalloc = allocate;
    metered_heap.xFree = release;
    metered_heap.xRealloc = reallocate;
    if (sqlite3_config(SQLITE_CONFIG_MALLOC, &metered_heap) != SQLITE_OK ||
        !(files = sqlite3_vfs_find(NULL)))
        return error_set(err, "cannot start SQLite");
    metered_files = *files;
    metered_files.zName = "metered";
    metered_files.szOsFile += (int)sizeof(struct scratch_file);
    metered_files.xOpen = open_file;
    return sqlite3_vfs_register(&metered_files, true) == SQLITE_OK ? 0 : error_no_memory(err);
}

int meter_explain(struct error *err)
{
    if (*refusal.message)
        *err = refusal;
    *refusal.message = '\0';
    return -1;
}
