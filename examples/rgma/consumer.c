/* consumer continuous|history|latest|static SQL: prints a query's rows. */
#include "must.h"

#include <string.h>

static void print_heading(RGMAConsumer *consumer)
{
    RGMATableDefinition *result;

    MUST(result = RGMAConsumer_getColumns(consumer, &exception));
    for (int i = 0; i < result->numColumns; i++)
        printf("%s%c", result->column[i].name, i + 1 < result->numColumns ? '\t' : '\n');
    RGMA_freeTableDefinition(result);
}

int main(int argc, char **argv)
{
    static const char *const types[] = {[RGMAQueryType_C] = "continuous",
                                        [RGMAQueryType_H] = "history",
                                        [RGMAQueryType_L] = "latest",
                                        [RGMAQueryType_S] = "static"};
    RGMAQueryType type = RGMAQueryType_C;
    RGMAConsumer *consumer;

    while (argc != 3 || strcmp(argv[1], types[type]) != 0)
        if (type++ == RGMAQueryType_S)
            return fputs("Usage: consumer continuous|history|latest|static SQL\n", stderr), 2;
    MUST(consumer = RGMAConsumer_create(argv[2], type, 0, 0, 0, NULL, &exception));
    print_heading(consumer);
    for (int ended = 0; !ended;) {
        RGMATupleSet *set;

        fflush(stdout);
        MUST(set = RGMAConsumer_popWait(consumer, 1000, 10000, &exception));
        for (int row = 0; row < set->numTuples; row++)
            for (int i = 0; i < set->numCols; i++)
                printf("%s%c", set->tuples[row].cols[i] ? set->tuples[row].cols[i] : "NULL",
                       i + 1 < set->numCols ? '\t' : '\n');
        if (*set->warning)
            fprintf(stderr, "warning: %s\n", set->warning);
        ended = set->isEndOfResults;
        RGMA_freeTupleSet(set);
    }
    MUST(RGMAConsumer_close(consumer, &exception));
    return 0;
}
