/* The report, as text, JSON or a page. */
#include "common/base/log.h"
#include "common/base/text.h"
#include "common/format/html.h"
#include "grm/cmd/command.h"
#include "grm/cmd/report_sections.h"

static const char no_finding[] =
    "No finding: nothing that waits or communicates costs much of the time.";

static const char page_head[] =
    "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>GRM report</title>\n"
    "<meta http-equiv=\"Content-Security-Policy\"\n"
    "      content=\"default-src 'none'; style-src 'unsafe-inline'\">\n<style>\n"
    "body { max-width: 75rem; margin: 2rem auto; padding: 0 1rem; color: #1c2430;\n"
    "       font: 15px/1.4 system-ui, sans-serif }\n"
    "h2 { margin-top: 2rem; font-size: 1.1rem }\n"
    "table { border-collapse: collapse }\n"
    "th, td { padding: .2rem .7rem; border-bottom: 1px solid #d9dee5; text-align: left }\n"
    "th, .finding { background: #f5f7fa }\n"
    ".finding { padding: .5rem .8rem; border-left: 4px solid #d55e00 }\n"
    "</style>\n<h1>";

/* Appends the result in that format. */
static int append_result(struct trace_catalog *catalog, const char *sql,
                         const struct format *format, struct buffer *out, struct error *err)
{
    char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);
    int status =
        memory ? sql_print_result(catalog, sql, format, memory, err) : error_no_memory(err);

    if (memory)
        fclose(memory);
    buffer_append(out, text, size);
    free(text);
    return status;
}

static int append_list(struct trace_catalog *catalog, const char *key, const char *sql,
                       struct buffer *out, struct error *err)
{
    buffer_printf(out, "%s\"%s\":[", out->size ? "," : "{", key);

    size_t start = out->size;
    int status = append_result(catalog, sql, &json_format, out, err);
    out->size -= out->size > start;
    for (size_t i = start; i < out->size; i++)
        if (out->data[i] == '\n')
            out->data[i] = ',';
    buffer_append_byte(out, ']');
    return status;
}

static int write_json(struct trace_catalog *catalog, struct buffer *out, struct error *err)
{
    int status = append_list(catalog, "findings", "SELECT * FROM Finding", out, err);

    for (const struct section *section = report_sections; status == 0 && section->key; section++)
        status = append_list(catalog, section->key, section->table, out, err);
    if (status == 0)
        status = append_list(catalog, "standings", "SELECT * FROM Standing", out, err);
    buffer_append_text(out, "}\n");
    return status;
}

/* How the two forms for people differ. */
struct style {
    const struct format *list, *table;
    const char *heading, *paragraph;
    void (*append_lines)(struct buffer *out, const char *text);
};

static int append_section(struct trace_catalog *catalog, const struct style *style,
                          const struct section *section, struct buffer *out, struct error *err)
{
    struct buffer table = {0};
    int status = append_result(catalog, section->summary, style->table, &table, err);

    if (table.size) {
        buffer_printf(out, style->heading, section->title);
        buffer_append(out, table.data, table.size);
    }
    buffer_free(&table);
    return status;
}

static bool all_exited(const struct trace *trace)
{
    MAP_EACH (struct trace_process, process, &trace->processes)
        if (!process->status || strcmp(process->status->text, "exited") != 0)
            return false;
    return true;
}

static int write_for_people(struct trace_catalog *catalog, const struct style *style,
                            struct buffer *out, struct error *err)
{
    size_t start = out->size;
    struct buffer standings = {0};
    int status =
        append_result(catalog, "SELECT Number || '. ' || Text FROM Finding", style->list, out, err);

    if (out->size == start)
        buffer_printf(out, style->paragraph,
                      catalog->trace->event_count ? no_finding : "The trace has no events.");
    for (const struct section *section = report_sections; status == 0 && section->key; section++)
        status = append_section(catalog, style, section, out, err);
    if (status == 0 && !all_exited(catalog->trace) &&
        (status = MIN(hang_describe(catalog, &standings, err), 0)) == 0) {
        buffer_printf(out, style->heading,
                      catalog->trace->finished ? "Where each process was"
                                               : "Where each process is");
        style->append_lines(out, buffer_text(&standings));
    }
    buffer_free(&standings);
    return status;
}

static void put_sentences(struct printer *printer)
{
    for (size_t row = 0; row < printer->batch.rows; row++) {
        text_append_printable(&printer->text, batch_value(&printer->batch, 0, row).text);
        buffer_append_byte(&printer->text, '\n');
    }
}

static void put_paragraphs(struct printer *printer)
{
    for (size_t row = 0; row < printer->batch.rows; row++) {
        buffer_append_text(&printer->text, "<p class=\"finding\">");
        text_append_markup(&printer->text, batch_value(&printer->batch, 0, row).text);
        buffer_append_text(&printer->text, "</p>\n");
    }
}

static void append_preformatted(struct buffer *out, const char *text)
{
    buffer_append_text(out, "<pre>");
    text_append_markup(out, text);
    buffer_append_text(out, "</pre>\n");
}

static int write_html(struct trace *trace, const char *path, struct error *err)
{
    static const struct format paragraphs = {.rows = put_paragraphs};
    static const struct style style = {&paragraphs, &html_format, "<h2>%s</h2>\n", "<p>%s</p>\n",
                                       append_preformatted};
    const struct latest_row *job = map_first(&trace->latest[TABLE_Job].rows);
    FILE *file = export_open(path, err);
    struct trace_catalog catalog;
    struct buffer out = {0};

    if (!file)
        return -1;
    buffer_append_text(&out, page_head);
    text_append_markup(&out, job && job->values[Job_Command].type ? job->values[Job_Command].text
                                                                  : "GRM report");
    buffer_append_text(&out, "</h1>\n");
    trace_catalog_init(&catalog, trace);

    int status = write_for_people(&catalog, &style, &out, err);
    trace_catalog_free(&catalog);
    buffer_printf(&out, style.heading, "The whole run");
    return export_close(file, &out, status < 0 ? -1 : svg_append(trace->path, &out, err), err);
}

static int print(struct trace *trace, bool as_json, struct error *err)
{
    static const struct format sentences = {.rows = put_sentences};
    static const struct style style = {&sentences, &grid_format, "\n%s\n", "%s\n",
                                       buffer_append_text};
    struct trace_catalog catalog;
    struct buffer out = {0};

    trace_catalog_init(&catalog, trace);

    int status =
        as_json ? write_json(&catalog, &out, err) : write_for_people(&catalog, &style, &out, err);
    if (status == 0 && (status = buffer_check(&out, err)) == 0 && as_json)
        fputs(buffer_text(&out), stdout);
    else if (status == 0)
        print_lines(buffer_text(&out));
    trace_catalog_free(&catalog);
    buffer_free(&out);
    return status;
}

static int run(const struct options *options)
{
    struct error err;

    if (options->format && options->format != &json_format) {
        log_line("a report's only other format is json; grm sql gives any of its tables as %s",
                 options->format->name);
        return EXIT_USAGE;
    }

    struct trace *trace = trace_open(options->operands[0], log_warning, &err);
    int status = !trace          ? -1
                 : options->html ? export_safely(write_html, trace, options->html, &err)
                                 : print(trace, options->format, &err);
    trace_close(trace);
    return command_finish(status, &err);
}

const struct command report_command = {
    "report",
    "[--format json] [--html OUT] FILE",
    "Say why a job is slow: findings, efficiency, waits and the critical path.\n\n"
    "  --html OUT   write one file to send to a colleague, with a picture of the run\n",
    "fH",
    1,
    run,
};
