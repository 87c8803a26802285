// The order of effects in C++17, unevaluated operands, and `?:` as a place.
#include <stdio.h>
__host__ __device__ int note(int &log, int digit) {
    log = log * 10 + digit;
    return digit;
}
__host__ __device__ int &larger(int &a, int &b) { return a > b ? a : b; }
__host__ __device__ void run(int one) {
    int log = 0, a[4] = {};
    a[note(log, 1)] = note(log, 2);
    a[note(log, 3)] += note(log, 4);
    int shifted = note(log, 5) << note(log, 6);
    printf("%d %d\n", log, shifted);
    int i = one;
    a[i++] += 5;
    i = i++ + 1;
    int unused = sizeof(i++);
    int pair[] = {i++, i++, i};
    printf("%d %d %d %d %d\n", a[1], unused, pair[0], pair[1], pair[2]);
    int j = (i++, i) << (i = 1);
    printf("%d %d\n", i, j);
    (i < j ? i : j) = 7;
    larger(i, j) += 100;
    printf("%d %d\n", i, j);
    long long key = one * (1ll << 32);
    switch (key) {
    case 0: printf("truncated\n"); break;
    case 1ll << 32: printf("%lld\n", key);
    }
    printf("%d\n", (one and not 0) bitor 4);
}
__global__ void kernel(int one) { run(one); }
int main() {
    run(1);
    kernel<<<1, 1>>>(1);
    cudaDeviceSynchronize();
}
