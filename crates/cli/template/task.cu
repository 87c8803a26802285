#include <cstdio>
#include <cstdlib>

#define BLOCK 32

__global__ void add(const float *a, const float *b, float *c, int n) {
}

// Set c[i] = a[i] + b[i] for every i below n.
void solve(const float *a, const float *b, float *c, int n) {
}

int main() {
    const int n = 1000;
    float *a = new float[n], *b = new float[n], *c = new float[n]();
    for (int i = 0; i < n; i++) {
        a[i] = rand() % 100;
        b[i] = rand() % 100;
    }
    solve(a, b, c, n);
    printf("%g + %g = %g\n", a[0], b[0], c[0]);
}
