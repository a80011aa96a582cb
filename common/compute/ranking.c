#include "common/compute/ranking.h"

#include "common/base/number.h"
#include "common/base/tab.h"
#include "common/table/builder.h"
#include "common/table/vectorized.h"

/* Rows are held against the cut a stretch at a time, since that keeps rising. */
enum { STRETCH = 256 };

struct candidate {
    struct frame *frame;
    size_t position; /* the frame's number, and below that the row's */
    size_t cost;
    struct value *row;
    struct value terms[]; /* and after them their text */
};

typedef ARRAY(struct candidate *) candidate_list;

/* One thread's best rows. It takes up to twice the limit, and then drops the worse half. */
struct shortlist {
    candidate_list rows;
    const struct candidate *cut; /* a row must beat it; NULL while there are too few */
    struct tab tab;
} __attribute__((aligned(64)));

struct contest {
    struct sweep sweep;
    const struct ranking *ranking;
    const struct table *table;
    struct shortlist shortlists[MAX_SWEEPERS];
};

static int compare_term(const struct ranking_term *term, struct value a, struct value b)
{
    if (!a.type || !b.type)
        return (!b.type - !a.type) * (term->nulls_first ? 1 : -1);

    int order = a.type == VALUE_TEXT   ? strcmp(a.text, b.text)
                : a.type == VALUE_REAL ? (a.real > b.real) - (a.real < b.real)
                                       : (a.integer > b.integer) - (a.integer < b.integer);
    return term->descends ? -order : order;
}

static int compare_rows(const struct ranking *ranking, const struct value *terms, size_t position,
                        const struct candidate *other)
{
    for (size_t i = 0; i < ranking->term_count; i++) {
        int order = compare_term(&ranking->terms[i], terms[i], other->terms[i]);

        if (order)
            return order;
    }
    return (position > other->position) - (position < other->position);
}

static int by_rank(const void *a, const void *b, void *ranking)
{
    const struct candidate *first = *(struct candidate *const *)a;

    return compare_rows(ranking, first->terms, first->position, *(struct candidate *const *)b);
}

static int by_position(const void *a, const void *b)
{
    size_t first = (*(struct candidate *const *)a)->position,
           second = (*(struct candidate *const *)b)->position;

    return (first > second) - (first < second);
}

static void truncate_list(struct shortlist *list, size_t count)
{
    while (list->rows.count > count) {
        struct candidate *last = list->rows.items[--list->rows.count];

        tab_refund(&list->tab, GOOD_QUERY_MEMORY, last->cost);
        frame_release(last->frame);
        free(last->row);
        free(last);
    }
}

static void prune(const struct ranking *ranking, struct shortlist *list)
{
    if (list->rows.count)
        qsort_r((void *)list->rows.items, list->rows.count, sizeof *list->rows.items, by_rank,
                (void *)ranking);
    truncate_list(list, ranking->limit);
    list->cut = list->rows.count == ranking->limit ? list->rows.items[ranking->limit - 1] : NULL;
}

static struct value value_at(const struct values *values, enum value_type type, size_t i)
{
    if (values->present && !values->present[i])
        return value_null();
    return type == VALUE_TEXT ? value_text(values->texts[values->words[i]])
                              : value_from_word(type, values->words[i]);
}

static bool consider(const struct ranking *ranking, struct shortlist *list, struct selection *rows,
                     const struct values *values, size_t i, size_t position)
{
    struct value terms[MAX_RANKING_TERMS];

    for (size_t t = 0; t < ranking->term_count; t++)
        terms[t] = value_at(&values[t], ranking->terms[t].formula->type, i);
    if (list->cut && compare_rows(ranking, terms, position, list->cut) > 0)
        return true;

    /* The first row from a frame pays for keeping that. */
    struct frame *frame = rows->batch.frame;
    bool is_first = !list->rows.count || list->rows.items[list->rows.count - 1]->frame != frame;
    size_t size = sizeof(struct candidate) + values_size(terms, ranking->term_count),
           cost = size + (is_first ? frame_memory(frame) : 0);
    if (tab_charge(&list->tab, GOOD_QUERY_MEMORY, cost, &rows->failure) < 0)
        return selection_give_up(rows);

    struct candidate *candidate = malloc(size);
    if (!candidate || !ARRAY_PUSH(list->rows, candidate)) {
        free(candidate);
        return selection_lacks_memory(rows);
    }
    *candidate = (struct candidate){frame_share(frame), position, cost, NULL};
    values_copy(candidate->terms, terms, ranking->term_count);
    if (list->rows.count >= 2 * ranking->limit)
        prune(ranking, list);
    return true;
}

/* A number that is greater for a better value of the first term. */
static int64_t merit(const struct ranking *ranking, int64_t word)
{
    return ranking->terms[0].descends ? word : ~word;
}

/* No row with less can pass the cut. The two zeros of reals are equal, and one word apart. */
static int64_t least_merit(const struct ranking *ranking, const struct shortlist *list)
{
    struct value cut = list->cut ? list->cut->terms[0] : value_null();

    if (!cut.type || cut.type == VALUE_TEXT)
        return INT64_MIN;
    return merit(ranking, value_word(cut)) - (cut.type == VALUE_REAL);
}

VECTORIZED static void mark_worthy(uint8_t *restrict marks, const int64_t *words,
                                   const uint8_t *present, size_t count, int64_t flip,
                                   int64_t least, bool takes_nulls)
{
    for (size_t i = 0; i < count; i++)
        marks[i] = (words[i] ^ flip) >= least;
    for (size_t i = 0; present && i < count; i++)
        marks[i] = (marks[i] & present[i]) | (takes_nulls & !present[i]);
}

/* Each text is held against the cut once, and then stands for 1 if it may pass. */
static bool judge_texts(const struct ranking *ranking, const struct shortlist *list,
                        struct selection *rows, struct values *first)
{
    uint8_t passes[FRAME_MAX_ROWS];
    int64_t *words = selection_room(rows).words;
    bool has_texts = frame_column_has_values(first->column->source);

    passes[0] = 0; /* a NULL's word */
    for (int64_t code = first->min; has_texts && code <= first->max; code++)
        passes[code] =
            !list->cut || compare_term(&ranking->terms[0], value_text(first->texts[code]),
                                       list->cut->terms[0]) <= 0;
    for (size_t i = 0; words && i < rows->count; i++)
        words[i] = merit(ranking, passes[first->words[i]] ? INT64_MAX : INT64_MIN);
    first->words = words;
    return words;
}

/* Rows that get better towards the end, as times do, are taken from there. */
static bool take(struct sweep *sweep, size_t sweeper, struct selection *rows, size_t number)
{
    const struct ranking *ranking = ((struct contest *)sweep)->ranking;
    struct shortlist *list = &((struct contest *)sweep)->shortlists[sweeper];
    struct values values[MAX_RANKING_TERMS] = {0};
    bool is_text = ranking->terms[0].formula->type == VALUE_TEXT, has_rest = false;

    if (!formula_apply(ranking->terms[0].formula, rows, values) || !selection_fill(rows, values))
        return false;

    struct values first = values[0];
    if (is_text && !judge_texts(ranking, list, rows, &first))
        return false;

    const uint16_t *listed = selection_rows(rows);
    bool goes_back = merit(ranking, first.words[rows->count - 1]) > merit(ranking, first.words[0]);
    for (size_t done = 0; done < rows->count; done += STRETCH) {
        size_t count = MIN(rows->count - done, STRETCH),
               start = goes_back ? rows->count - done - count : done;
        uint8_t marks[STRETCH];

        mark_worthy(marks, first.words + start, first.present ? first.present + start : NULL, count,
                    merit(ranking, 0), is_text ? 0 : least_merit(ranking, list),
                    ranking->terms[0].nulls_first || !list->cut || !list->cut->terms[0].type);
        if (!memchr(marks, 1, count))
            continue;
        for (size_t t = 1; !has_rest && t < ranking->term_count; t++)
            if (!formula_apply(ranking->terms[t].formula, rows, &values[t]) ||
                !selection_fill(rows, &values[t]))
                return false;
        has_rest = true;
        for (size_t i = start; i < start + count; i++)
            if (marks[i - start] && !consider(ranking, list, rows, values, i,
                                              number * FRAME_MAX_ROWS + (listed ? listed[i] : i)))
                return false;
    }
    return true;
}

static int64_t promise(struct sweep *sweep, const struct frame *frame)
{
    const struct contest *self = (struct contest *)sweep;
    const struct ranking_term *term = &self->ranking->terms[0];
    const struct frame_column *column = frame_find_column(
        frame, column_stored_name(&self->table->columns.items[term->formula->column]));

    if (term->nulls_first && frame_column_has_nulls(column))
        return INT64_MAX;
    return frame_column_has_values(column)
               ? merit(self->ranking, term->descends ? column->max : column->min)
               : INT64_MIN;
}

static bool wants(struct sweep *sweep, size_t sweeper, int64_t promised)
{
    const struct contest *self = (struct contest *)sweep;

    return promised >= least_merit(self->ranking, &self->shortlists[sweeper]);
}

/* Each frame is decoded once. A row stays NULL if its frame turns out to be damaged. */
static int fetch_rows(struct shortlist *list, struct catalog *catalog, const struct table *table,
                      struct error *err)
{
    candidate_list rows = list->rows;
    struct batch batch = {0};
    int status = 0;

    qsort((void *)rows.items, rows.count, sizeof *rows.items, by_position);
    for (size_t i = 0; status == 0 && i < rows.count; i++) {
        struct candidate *each = rows.items[i];

        if ((each->frame != batch.frame && batch_load(&batch, each->frame, table, err) < 0) ||
            batch_decode_all(&batch, err) < 0)
            status = catalog_pass_over(catalog, err);
        else if (!(each->row = batch_copy_row(&batch, each->position % FRAME_MAX_ROWS)))
            status = error_no_memory(err);
        else
            status = tab_charge(&list->tab, GOOD_QUERY_MEMORY,
                                values_size(each->row, batch.slots.count), err);
    }
    batch_free(&batch);
    return status;
}

static int write_winners(struct contest *self, struct catalog *catalog, const struct table *table,
                         frame_list *out, struct error *err)
{
    struct shortlist *all = &self->shortlists[0];
    struct builder builder = {0};

    for (struct shortlist *list = all + 1; list < all + MAX_SWEEPERS; list++)
        for (; list->rows.count; list->rows.count--)
            if (!ARRAY_PUSH(all->rows, list->rows.items[list->rows.count - 1]))
                return error_no_memory(err);
    prune(self->ranking, all);
    if (!all->rows.count)
        return 1;

    bool failed = fetch_rows(all, catalog, table, err) < 0 ||
                  builder_add_table(&builder, table, true, err) < 0;
    prune(self->ranking, all);
    for (size_t i = 0; !failed && i < all->rows.count; i++)
        failed = (all->rows.items[i]->row &&
                  builder_add_row(&builder, all->rows.items[i]->row, err) < 0) ||
                 builder_spill(&builder, i + 1 == all->rows.count, out, err) < 0;
    builder_free(&builder);
    return failed ? -1 : 1;
}

int ranking_run(const struct ranking *ranking, const struct input *input, const struct table *table,
                frame_list *out, struct error *err)
{
    const struct formula *first = ranking->terms[0].formula;
    bool has_bounds = first->kind == FORMULA_COLUMN && first->type != VALUE_TEXT;
    struct contest self = {{take, has_bounds ? promise : NULL, has_bounds ? wants : NULL},
                           ranking,
                           .table = input->source->table};

    for (size_t i = 0; i < MAX_SWEEPERS; i++)
        self.shortlists[i].tab = tab_beside(tab_at_work);

    int status = sweep_run(&self.sweep, input, err);
    if (status > 0)
        status = write_winners(&self, input->catalog, table, out, err);
    for (size_t i = 0; i < MAX_SWEEPERS; i++) {
        truncate_list(&self.shortlists[i], 0);
        tab_settle(&self.shortlists[i].tab);
        free((void *)self.shortlists[i].rows.items);
    }
    return status;
}

void ranking_free(struct ranking *ranking)
{
    while (ranking->term_count)
        formula_free(ranking->terms[--ranking->term_count].formula);
}
