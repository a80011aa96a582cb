/* Archives what all primary producers publish, for a week, until its input ends. The named store
 * keeps the rows for its next run. */
#include "must.h"

int main(void)
{
    RGMASecondaryProducer *producer;

    create_table();
    MUST(producer = RGMASecondaryProducer_create(RGMAStorageType_DATABASE, "queues",
                                                 RGMASupportedQueries_CHL, &exception));
    MUST(RGMASecondaryProducer_declareTable(producer, "default.Queue", "", 7 * 24 * 60 * 60,
                                            &exception));
    fputs("Archiving. Ctrl-D ends it.\n", stderr);
    while (getchar() != EOF)
        continue;
    MUST(RGMASecondaryProducer_close(producer, &exception));
    return 0;
}
