/* To be built with -finstrument-functions. */
#include <dlfcn.h>
#include <setjmp.h>
#include <stdio.h>
#include <unistd.h>

static jmp_buf escape;

static int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static void fall(void)
{
    longjmp(escape, 1);
}

static void leap(void)
{
    if (!setjmp(escape))
        fall();
}

static void rest(void)
{
    usleep(1000);
}

/* Each argument is a library with a function `run`, which is unloaded before the next. */
int main(int argc, char **argv)
{
    leap();
    printf("%d\n", fibonacci(28));
    rest();
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);

        ((void (*)(void))dlsym(library, "run"))();
        dlclose(library);
    }
    return 0;
}
