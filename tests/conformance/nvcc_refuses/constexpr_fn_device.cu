#include <cstdio>
constexpr int cdiv(int a, int b) { return (a + b - 1) / b; }
__global__ void k(int n) { printf("%d\n", cdiv(n, 32)); } // here
int main() {
    k<<<1, 1>>>(100);
    cudaDeviceSynchronize();
}
