// printf flags on host and device, and the everyday string and number functions of the C library.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ctype.h>
#include <math.h>
#include <inttypes.h>
__host__ __device__ void formats() {
    printf("[%+05d] [% d] [%-6x] [%#o] [%#X] [%.0d]\n", 42, 7, 255, 8, 255, 0);
    printf("[%8.3d] [%hd] [%5c] [%-6.2s] [%%]\n", -5, 70000, 'q', "text");
    printf("[%.0f] [%#.0f] [%g] [%g] [%#g] [%G]\n", 2.5, 3.0, 1e-5, 999999.5, 1.0, 1e-10);
    printf("[%010.2e] [%f] [%06f] [%.2a] [%p]\n", -1234.5, -0.0, INFINITY, 1.999, (void *)0);
    printf("[%" PRId64 "] [%lu]\n", INT64_MIN, UINT64_MAX);
}
__global__ void kernel() { formats(); }
int main() {
    formats();
    char text[32], *end;
    int needed = snprintf(text, 6, "%*.*f", 9, 3, M_PI);
    printf("%d [%s]\n", needed, text);
    strcat(strcpy(text, "0x1f,"), "-2.5e1,abc");
    long number = strtol(text, &end, 0);
    double real = strtod(end + 1, &end);
    printf("%ld %g %s %d\n", number, real, end, atoi("  12z"));
    printf("%s %s %c\n", strrchr(text, ','), strstr(text, "e1"), toupper(end[1]));
    memmove(text + 1, text, 4);
    printf("%s %d\n", text, strncmp(text, "00x", 3) == 0);
    int *values = (int *)calloc(2, sizeof(int));
    values = (int *)realloc(values, 4 * sizeof(int));
    srand(7);
    values[3] = rand();
    fprintf(stdout, "%d %d\n", values[1], values[3]);
    free(values);
    fputs("device", stdout);
    putchar('\n');
    fflush(stdout);
    kernel<<<1, 1>>>();
    cudaDeviceSynchronize();
    return EXIT_SUCCESS;
}
