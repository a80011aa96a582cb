/* count_rows SQL ROWS: a live consumer, which decodes every column, and ends after so many rows.
 * It prints a line once it is listening. */
#include <rgma/rgma.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    long left = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    RGMAException *exception;
    RGMAConsumer *consumer =
        RGMAConsumer_create(argv[1], RGMAQueryType_C, 0, 300, 0, NULL, &exception);

    puts("listening");
    fflush(stdout);
    while (!exception && left > 0) {
        const RGMABatch *batch = RGMAConsumer_popBatch(consumer, 1000, &exception);

        if (!batch || RGMABatch_isEndOfResults(batch))
            return 1;
        left -= RGMABatch_numRows(batch);
    }
    return exception != NULL;
}
