#include <cstdlib>
#include <vector>

#define BLOCK 100

__global__ void add(const float *a, const float *b, float *c, int n) {}

void solve(const float *a, const float *b, float *c, int n) {}

int main() {
    const int n = 300;
    srand(42);
    std::vector<float> a(n), b(n), c(n);
    for (int i = 0; i < n; i++) {
        a[i] = rand() / (float)RAND_MAX;
        b[i] = rand() / (float)RAND_MAX;
    }
    solve(a.data(), b.data(), c.data(), n);
    return 0;
}
