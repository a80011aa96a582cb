#include "grm/cmd/program.h"

#include "common/base/buffer.h"
#include "common/base/file.h"
#include "common/base/map.h"

#include <fcntl.h>
#include <gelf.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum entry { IMPORT, DEFINITION, NEEDED_LIBRARY, SECTION };
typedef void entry_visitor(void *context, enum entry entry, const char *name);

static void visit_section(Elf *file, Elf_Scn *section, const GElf_Shdr *header,
                          entry_visitor *visit, void *context)
{
    Elf_Data *data = elf_getdata(section, NULL);
    const char *name;
    GElf_Sym symbol;
    GElf_Dyn entry;

    for (int i = 0; header->sh_type != SHT_DYNAMIC && gelf_getsym(data, i, &symbol); i++)
        if ((name = elf_strptr(file, header->sh_link, symbol.st_name)))
            visit(context, symbol.st_shndx == SHN_UNDEF ? IMPORT : DEFINITION, name);
    for (int i = 0; header->sh_type == SHT_DYNAMIC && gelf_getdyn(data, i, &entry); i++)
        if (entry.d_tag == DT_NEEDED &&
            (name = elf_strptr(file, header->sh_link, entry.d_un.d_val)))
            visit(context, NEEDED_LIBRARY, name);
}

/* False if it is not an ELF file. Only with `all` does it visit symbols that are not dynamic. */
static bool visit_file(const char *path, bool all, entry_visitor *visit, void *context)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    Elf *file = elf_version(EV_CURRENT) && fd >= 0 ? elf_begin(fd, ELF_C_READ_MMAP, NULL) : NULL;
    size_t names;
    bool is_elf = elf_kind(file) == ELF_K_ELF && elf_getshdrstrndx(file, &names) == 0;
    GElf_Shdr header;

    for (Elf_Scn *section = NULL;
         is_elf && (section = elf_nextscn(file, section)) && gelf_getshdr(section, &header);) {
        const char *name = elf_strptr(file, names, header.sh_name);

        visit(context, SECTION, name ? name : "");
        if (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_DYNAMIC ||
            (all && header.sh_type == SHT_SYMTAB))
            visit_section(file, section, &header, visit, context);
    }
    elf_end(file);
    file_close(fd);
    return is_elf;
}

static void note_entry(void *context, enum entry entry, const char *name)
{
    struct program *program = context;

    if (entry == SECTION) {
        program->is_static &= strcmp(name, ".interp") != 0;
        program->has_debug_information |= !strcmp(name, ".debug_line");
        program->has_symbols |= !strcmp(name, ".symtab");
    } else if (entry == IMPORT) {
        program->instruments_functions |= !strcmp(name, "__cyg_profile_func_enter");
        program->instruments_by_hand |= !strncmp(name, "grmtrace_", strlen("grmtrace_"));
    } else if (entry == DEFINITION) {
        program->contains_mpi |= !strcmp(name, "PMPI_Init") || !strcmp(name, "PMPI_Init_thread");
    } else {
        program->needs_gnu_openmp |= !strncmp(name, "libgomp.", strlen("libgomp."));
    }
}

static bool is_executable(const char *path, struct stat *file)
{
    return stat(path, file) == 0 && S_ISREG(file->st_mode) && access(path, X_OK) == 0;
}

/* Launchers look in the working folder too. */
static bool locate(char path[PATH_MAX], const char *word, struct stat *file)
{
    const char *folders = strchr(word, '/') ? NULL : getenv("PATH");

    for (size_t size; folders && *folders; folders += size + (folders[size] == ':')) {
        size = strcspn(folders, ":");
        snprintf(path, PATH_MAX, "%.*s/%s", (int)size, folders, word);
        if (size && is_executable(path, file))
            return true;
    }
    snprintf(path, PATH_MAX, "%s%s", strchr(word, '/') ? "" : "./", word);
    return is_executable(path, file);
}

bool program_read(struct program *program, const char *word)
{
    struct stat file;

    if (!locate(program->path, word, &file))
        return false;
    program->is_privileged = (file.st_mode & S_ISUID && file.st_uid != getuid()) ||
                             (file.st_mode & S_ISGID && file.st_gid != getgid());
    program->is_static = true;
    if (!visit_file(program->path, true, note_entry, program))
        program->is_static = false; /* it is a script */
    return true;
}

/* Only the loader knows all its rules. */
void program_list_libraries(struct program *program)
{
    posix_spawn_file_actions_t actions;
    char *line = NULL;
    int ends[2];
    pid_t pid = 0;

    if (pipe2(ends, O_CLOEXEC) < 0)
        return;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    posix_spawnp(&pid, "ldd", &actions, NULL, (char *[]){"ldd", program->path, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    FILE *output = fdopen(ends[0], "r");
    for (size_t size; output && getline(&line, &size, output) > 0;) {
        char *start = strstr(line, " => /"), *end = strstr(line, " (0x");
        char *path = start && end > start ? strndup(start + 4, (size_t)(end - start - 4)) : NULL;

        if (path && !ARRAY_PUSH(program->libraries, path))
            free(path);
    }
    free(line);
    if (output)
        fclose(output);
    if (pid)
        waitpid(pid, NULL, 0);
}

void program_free(struct program *program)
{
    while (program->libraries.count)
        free(program->libraries.items[--program->libraries.count]);
    free((void *)program->libraries.items);
}

struct search {
    const char *symbol;
    bool found;
};

static void seek_definition(void *context, enum entry entry, const char *name)
{
    struct search *search = context;

    search->found |= entry == DEFINITION && !strcmp(name, search->symbol);
}

const char *program_library_with(const struct program *program, const char *symbol)
{
    for (size_t i = 0; i < program->libraries.count; i++) {
        struct search search = {symbol, false};

        if (visit_file(program->libraries.items[i], false, seek_definition, &search) &&
            search.found)
            return program->libraries.items[i];
    }
    return NULL;
}

struct needs {
    struct map offered;
    char *lacking;
};

static void note_offer(void *context, enum entry entry, const char *name)
{
    if (entry == DEFINITION)
        map_obtain(&((struct needs *)context)->offered, name, strlen(name), 1);
}

/* LLVM has stand-ins for offloading that do nothing, and cannot detach GCC's tasks. */
static void check_need(void *context, enum entry entry, const char *name)
{
    struct needs *needs = context;
    bool of_openmp =
        !strncmp(name, "GOMP_", 5) || !strncmp(name, "omp_", 4) || !strncmp(name, "GOACC_", 6);

    if (entry == IMPORT && of_openmp &&
        (!map_find(&needs->offered, name, strlen(name)) || strstr(name, "GOMP_target") ||
         strstr(name, "GOMP_teams") || strstr(name, "fulfill_event") || strstr(name, "alloc")))
        snprintf(needs->lacking, NAME_MAX, "%s", name);
}

bool program_outgrows(const struct program *program, const char *runtime, char name[NAME_MAX])
{
    struct needs needs = {.lacking = name};

    *name = '\0';
    visit_file(runtime, false, note_offer, &needs);
    visit_file(program->path, false, check_need, &needs);
    for (size_t i = 0; i < program->libraries.count; i++)
        visit_file(program->libraries.items[i], false, check_need, &needs);
    map_free(&needs.offered);
    return *name;
}
