/* Two regions with a long serial phase between them. In the first, thread 0 is late. */
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    int sum = 0;

#pragma omp parallel num_threads(3)
    {
        if (omp_get_thread_num() == 0)
            usleep(100000);
#pragma omp barrier
        usleep(1000);
    }
    usleep(500000);
#pragma omp parallel num_threads(3)
#pragma omp single
    {
        for (int i = 1; i <= 10; i++) {
#pragma omp task shared(sum)
            {
                usleep(2000);
#pragma omp atomic
                sum += i;
            }
        }
#pragma omp taskwait
    }
    printf("%d\n", sum);
    return 0;
}
