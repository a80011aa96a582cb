/* Publishes rows, as SQL and as typed values. They can be queried for ten minutes after it ends. */
#include "must.h"

int main(void)
{
    RGMAValue rows[][2] = {{RGMA_text("long"), RGMA_integer(40)},
                           {RGMA_text("short"), RGMA_integer(2)}};
    RGMAPrimaryProducer *producer;

    create_table();
    MUST(producer = RGMAPrimaryProducer_create(RGMAStorageType_MEMORY, NULL,
                                               RGMASupportedQueries_CHL, &exception));
    MUST(RGMAPrimaryProducer_declareTable(producer, "default.Queue", "", 600, 600, &exception));
    MUST(RGMAPrimaryProducer_insert(producer, "INSERT INTO Queue VALUES ('short', 7)", 0,
                                    &exception));
    MUST(RGMAPrimaryProducer_insertRows(producer, "Queue", 2, 2, rows[0], &exception));
    MUST(RGMAPrimaryProducer_close(producer, &exception));
    return 0;
}
