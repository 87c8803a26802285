#include <cstdio>
#include <cstdlib>

__global__ void add(float *a, float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

// a, b and c are in the host's memory.
void solve(float *a, float *b, float *c, int n) {
    add<<<1, n>>>(a, b, c, n);
}

int main() {
    const int n = 1000;
    float *a = new float[n], *b = new float[n];
    float *c = new float[n]();
    for (int i = 0; i < n; i++) {
        a[i] = rand() % 100;
        b[i] = rand() % 100;
    }
    solve(a, b, c, n);
    printf("%g + %g = %g\n", a[0], b[0], c[0]);
}
