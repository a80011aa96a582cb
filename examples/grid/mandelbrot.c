/* A task farm. The master puts a task for each row of the picture, and workers lease them, so a
 * worker may be killed at any moment. examples/grid/farm runs it.
 *
 *     mandelbrot master >picture.pgm
 *     mandelbrot worker
 */
#include <complex.h>
#include <rgmagrid.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 900, HEIGHT = 600, STEPS = 2000, LEASE_MS = 10000 };

static struct rgmagrid_space *space;

static int must(int status)
{
    if (status < 0) {
        fprintf(stderr, "mandelbrot: %s\n", rgmagrid_error(space));
        exit(EXIT_FAILURE);
    }
    return status;
}

static void draw(int64_t y, unsigned char row[WIDTH])
{
    for (int x = 0; x < WIDTH; x++) {
        double complex c = -2.1 + 3.0 * x / WIDTH + (1 - 2.0 * (double)y / HEIGHT) * I, z = 0;
        int step = 0;

        for (; step < STEPS && creal(z) * creal(z) + cimag(z) * cimag(z) < 4; step++)
            z = z * z + c;
        row[x] = step == STEPS ? 0 : (unsigned char)(255 - 2550 / (step + 10));
    }
}

/* The task for row -1 is the sign to leave, and is left there for the others. */
static void work(void)
{
    struct rgmagrid_field wanted[] = {rgmagrid_text("task"), rgmagrid_any(RGMAGRID_ANY_INTEGER)};
    struct rgmagrid_tuple task;
    unsigned char row[WIDTH];

    while (must(rgmagrid_take(space, wanted, 2, RGMAGRID_FOR_EVER, LEASE_MS, &task)) &&
           task.fields[1].integer >= 0) {
        struct rgmagrid_field result[] = {rgmagrid_text("row"), task.fields[1],
                                          rgmagrid_bytes(row, WIDTH)};

        draw(task.fields[1].integer, row);
        must(rgmagrid_finish(space, task.lease, result, 3));
    }
    must(rgmagrid_release(space, task.lease));
}

static void lead(void)
{
    struct rgmagrid_field stop[] = {rgmagrid_text("task"), rgmagrid_integer(-1)};
    struct rgmagrid_tuple row;

    must(rgmagrid_take(space, stop, 2, 0, RGMAGRID_FOR_EVER, &row)); /* of an earlier picture */
    for (int y = 0; y < HEIGHT; y++)
        must(rgmagrid_put(
            space, (struct rgmagrid_field[]){rgmagrid_text("task"), rgmagrid_integer(y)}, 2));
    printf("P5 %d %d 255\n", WIDTH, HEIGHT);
    for (int y = 0; y < HEIGHT; y++) {
        struct rgmagrid_field wanted[] = {rgmagrid_text("row"), rgmagrid_integer(y),
                                          rgmagrid_any(RGMAGRID_ANY_BYTES)};

        must(rgmagrid_take(space, wanted, 3, RGMAGRID_FOR_EVER, RGMAGRID_FOR_EVER, &row));
        fwrite(row.fields[2].data, 1, row.fields[2].size, stdout);
    }
    must(rgmagrid_put(space, stop, 2));
}

int main(int argc, char **argv)
{
    if (argc != 2 || (strcmp(argv[1], "master") != 0 && strcmp(argv[1], "worker") != 0)) {
        fputs("Usage: mandelbrot master|worker\n", stderr);
        return EXIT_FAILURE;
    }
    space = rgmagrid_open("mandelbrot", NULL);
    (*argv[1] == 'm' ? lead : work)();
    rgmagrid_close(space);
    return fclose(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
