#include "grm/monitor/symbols.h"

#include "common/base/array.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* From the C++ library, whose header C cannot read. */
char *demangle(const char *name, char *out, size_t *size, int *status) __asm__("__cxa_demangle");

struct symbol {
    uint64_t address, size;
    const char *name;
};

struct module {
    bool tried;
    Dwfl *session; /* NULL if the file is gone, or is another build */
    Dwfl_Module *file;
    ARRAY(struct symbol) functions; /* sorted, since libdw would search them all each time */
};

static bool open_file(struct module *module, const char *name, const char *path, uint32_t build)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    struct stat about; /* the process may name anything, and opening a device can have effects */
    int fd = stat(path, &about) == 0 && S_ISREG(about.st_mode)
                 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                 : -1;
    const unsigned char *id;

    module->session = fd < 0 ? NULL : dwfl_begin(&callbacks);
    module->file =
        module->session ? dwfl_report_elf(module->session, name, name, fd, 0, true) : NULL;
    if (!module->file && fd >= 0)
        close(fd);
    if (module->file && dwfl_report_end(module->session, NULL, NULL) == 0 &&
        (!build || (dwfl_module_build_id(module->file, &id, &(GElf_Addr){0}) >= (int)sizeof build &&
                    !memcmp(id, &build, sizeof build))))
        return true;
    dwfl_end(module->session);
    module->session = NULL;
    return false;
}

static int compare_addresses(const void *a, const void *b)
{
    uint64_t first = ((const struct symbol *)a)->address,
             second = ((const struct symbol *)b)->address;

    return (first > second) - (first < second);
}

static void read_functions(struct module *module)
{
    for (int i = 1, count = dwfl_module_getsymtab(module->file); i < count; i++) {
        GElf_Sym entry;
        GElf_Addr address;
        const char *name =
            dwfl_module_getsym_info(module->file, i, &entry, &address, NULL, NULL, NULL);

        if (name && GELF_ST_TYPE(entry.st_info) == STT_FUNC && entry.st_size &&
            !ARRAY_PUSH(module->functions, (struct symbol){address, entry.st_size, name}))
            break;
    }
    if (module->functions.count)
        qsort(module->functions.items, module->functions.count, sizeof(struct symbol),
              compare_addresses);
}

/* The process may see other files than we do, and still has its program if that was replaced. */
static struct module *obtain_module(struct symbols *symbols, struct code_address at)
{
    char key[PATH_MAX + 20], rooted[PATH_MAX + 40], program[40];
    struct module *module;

    snprintf(key, sizeof key, "%x %s", at.build, at.module);
    if (!(module = map_obtain(&symbols->modules, key, strlen(key), sizeof *module)) ||
        module->tried)
        return module;
    module->tried = true;
    snprintf(rooted, sizeof rooted, "/proc/%d/root%s", at.pid, at.module);
    snprintf(program, sizeof program, "/proc/%d/exe", at.pid);
    if (open_file(module, at.module, rooted, at.build) ||
        open_file(module, at.module, at.module, at.build) ||
        (at.build && open_file(module, at.module, program, at.build)))
        read_functions(module);
    return module;
}

static const struct symbol *function_at(const struct module *module, uint64_t address)
{
    size_t low = 0, high = module->functions.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (module->functions.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }

    const struct symbol *symbol = low ? &module->functions.items[low - 1] : NULL;
    return symbol && address - symbol->address < symbol->size ? symbol : NULL;
}

/* What follows a dot is the optimiser's. gfortran writes "__MODULE_MOD_NAME", and "NAME_". */
static void append_readable(struct buffer *out, const char *symbol, bool is_fortran)
{
    char *name = strndup(symbol, strcspn(symbol, ".@"));
    char *of_cpp = name && !strncmp(name, "_Z", 2) ? demangle(name, NULL, NULL, NULL) : NULL;
    const char *joint = name && !strncmp(name, "__", 2) ? strstr(name + 2, "_MOD_") : NULL;

    if (!name)
        out->failed = true;
    else if (of_cpp)
        buffer_append_text(out, of_cpp);
    else if (joint)
        buffer_printf(out, "%.*s::%s", (int)(joint - name - 2), name + 2, joint + strlen("_MOD_"));
    else if (!strcmp(name, "MAIN__"))
        buffer_append_text(out, "MAIN");
    else
        buffer_append(out, name,
                      strlen(name) - (is_fortran && *name && name[strlen(name) - 1] == '_'));
    free(of_cpp);
    free(name);
}

/* Clang writes no table of the units' addresses. */
static Dwarf_Die *unit_at(Dwfl_Module *file, uint64_t address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(file, address, bias);

    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(file, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

static bool is_fortran(Dwarf_Die *unit)
{
    int language = unit ? dwarf_srclang(unit) : 0;

    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

static void read_line(Dwarf_Die *unit, uint64_t address, struct code_place *place)
{
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &(Dwarf_Attribute){0}));
    size_t size = folder ? strlen(folder) : 0;

    if (!file || dwarf_lineno(line, &place->line) < 0)
        return;

    bool starts_with_folder = size && !strncmp(file, folder, size) && file[size] == '/';
    if (size && !starts_with_folder && *file != '/')
        buffer_printf(&place->path, "%s/", folder);
    place->file_start = starts_with_folder ? size + 1 : place->path.size;
    buffer_append_text(&place->path, file);
}

void symbols_find(struct symbols *symbols, struct code_address at, struct code_place *place)
{
    struct module *module = *at.module ? obtain_module(symbols, at) : NULL;
    Dwarf_Addr bias;

    if (!module || !module->session)
        return;

    const struct symbol *function = function_at(module, at.address);
    Dwarf_Die *unit = unit_at(module->file, at.address, &bias);
    if (function)
        append_readable(&place->function, function->name, is_fortran(unit));
    if (unit)
        read_line(unit, at.address - bias, place);

    /* gfortran gives some calls the line of their procedure's heading, which would mislead. */
    int heading = 0;
    if (function && function->address != at.address && is_fortran(unit))
        dwarf_lineno(dwarf_getsrc_die(unit, function->address - bias), &heading);
    if (place->line == heading)
        place->line = 0;
}
