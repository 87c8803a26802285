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
    // Each link has a cache line to itself.
    const int line = 32;
    int chain[n * line] = {}, result[2], *next, *out;
    for (int i = 0; i < n; i++)
        chain[i * line] = (i + 7) % n * line;
    // Managed memory would add its move to the time.
    cudaMalloc(&next, sizeof chain);
    cudaMalloc(&out, sizeof result);
    cudaMemcpy(next, chain, sizeof chain, cudaMemcpyDefault);
    probe<<<1, 1>>>(next, hops, out);
    cudaMemcpy(result, out, sizeof result, cudaMemcpyDefault);
    int top = 8;
    while (top < result[1] && top < 1000000)
        top *= 2;
    int link = result[0] / line;
    printf("at %d, up to %d cycles\n", link, top);
}
