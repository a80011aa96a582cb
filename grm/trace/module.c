#include "grm/trace/module.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

static uint32_t build_in_notes(const char *at, const ElfW(Phdr) * segment)
{
    size_t align = MAX(segment->p_align, 4);

    for (const char *end = at + segment->p_memsz; at + sizeof(ElfW(Nhdr)) <= end;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)at;

        at += roundup(sizeof *note + note->n_namesz, align);
        if (note->n_type == NT_GNU_BUILD_ID && note->n_descsz >= sizeof(uint32_t))
            return *(const uint32_t *)at;
        at += roundup(note->n_descsz, align);
    }
    return 0;
}

static uint32_t build_of(const ElfW(Ehdr) * file, uintptr_t bias)
{
    uint32_t build = 0;

    if (memcmp(file->e_ident, ELFMAG, SELFMAG) != 0)
        return 0;

    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)((const char *)file + file->e_phoff);
    for (size_t i = 0; i < file->e_phnum && !build; i++)
        if (segments[i].p_type == PT_NOTE)
            build = build_in_notes((const char *)(bias + segments[i].p_vaddr), &segments[i]);
    return build;
}

/* The monitor has another working folder. */
static void write_path(char path[PATH_MAX], const char *name)
{
    char *end = path;

    if (!*name) {
        ssize_t size = readlink("/proc/self/exe", path, PATH_MAX - 1);

        path[MAX(size, 0)] = '\0';
        return;
    }
    if (*name != '/' && getcwd(path, PATH_MAX - 1))
        end = stpcpy(strchr(path, '\0'), "/");
    *(char *)mempcpy(end, name, strnlen(name, (size_t)(path + PATH_MAX - 1 - end))) = '\0';
}

void module_find(struct module *module, const void *address)
{
    struct dl_find_object found;

    module->bias = module->build = 0;
    *module->path = '\0';
    if (!address || _dl_find_object((void *)address, &found) != 0)
        return;
    module->bias = found.dlfo_link_map->l_addr;
    module->build = build_of(found.dlfo_map_start, module->bias);
    write_path(module->path, found.dlfo_link_map->l_name);
}
