// Right:
__global__ void probe(int *next, int hops, int *result) {
    int at = 0;
    long long start = clock64();
    for (int left = hops; left > 0; left--) at = next[at];
    if (at >= 0) result[1] = (clock64() - start) / hops;
    result[0] = at;
}

// Wrong: should print
__global__ void probe(int *next, int hops, int *result) {
    int at = 0;
    long long start = clock64();
    for (int hop = 0; hop < hops; hop++)
        at = next[at];
    result[0] = at;
    long long stop = clock64();
    result[1] = stop - start;
}
