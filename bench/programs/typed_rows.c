/* typed_rows rgma|duckdb ROWS BATCH: prints the seconds that it takes to store so many rows. */
#include "bench/programs/loading.h"

int main(int argc, char **argv)
{
    require(argc == 4, "usage");

    long rows = strtol(argv[2], NULL, 10);
    RGMAPrimaryProducer *producer = strcmp(argv[1], "rgma") ? NULL : sample_producer();
    void *connection = producer ? NULL : open_duckdb();
    int64_t start = clock_monotonic();

    if (producer)
        load_rgma(producer, rows, (int)strtol(argv[3], NULL, 10));
    else
        load_duckdb(connection, rows);
    printf("%g\n", seconds_since(start));
    if (producer)
        sample_producer_end(producer, rows);
    return 0;
}
