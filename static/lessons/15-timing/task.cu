#include <stdio.h>

// result[0]: where the chain is after all its hops.
// result[1]: the cycles that one load takes.
__global__ void probe(int *next, int hops, int *result) {
    long long start = clock64();
    int at = next[0];
    long long stop = clock64();
    for (int hop = 1; hop < hops; hop++)
        at = next[at];
    result[0] = at;
    result[1] = stop - start;
}

int main() {
    const int n = 101;
    const int hops = 50;
    int *next, *result;
    cudaMallocManaged(&next, n * sizeof(int));
    cudaMallocManaged(&result, 2 * sizeof(int));
    for (int i = 0; i < n; i++)
        next[i] = (i + 7) % n;
    probe<<<1, 1>>>(next, hops, result);
    cudaDeviceSynchronize();
    int top = 8;
    while (top < result[1] && top < 1000000)
        top *= 2;
    printf("at %d, up to %d cycles\n", result[0], top);
}
