// Divergent jumps: Duff's device, goto into and out of loops, continue in switch, mutual recursion.
#include <stdio.h>
__device__ int duff(int count) {
    int sum = 0, rounds = (count + 3) / 4;
    switch (count % 4) {
    case 0: do { sum += 1;
    case 3:      sum += 10;
    case 2:      sum += 100;
    case 1:      sum += 1000;
            } while (--rounds > 0);
    }
    return sum;
}
__device__ int tangled(int n) {
    int steps = 0;
    if (n & 1) goto middle;
    while (n > 1) {
        n /= 2;
    middle:
        steps++;
        switch (n % 5) {
        default: steps += 2;
        case 1: continue;
        case 2: break;
        case 3: goto done;
        }
        steps *= 2;
    }
done:
    return steps;
}
__device__ int male(int n);
__device__ int female(int n) { return n ? n - male(female(n - 1)) : 1; }
__device__ int male(int n) { return n ? n - female(male(n - 1)) : 0; }
__global__ void kernel(int3 *out) {
    int t = threadIdx.x;
    out[t] = make_int3(duff(t + 1), tangled(t * 7), female(t % 7));
}
int main() {
    int3 *out;
    cudaMallocManaged(&out, 34 * sizeof *out);
    kernel<<<1, 34>>>(out);
    cudaDeviceSynchronize();
    for (int i = 0; i < 34; i++) printf("%d %d %d\n", out[i].x, out[i].y, out[i].z);
}
