#include <cstdio>
#include <utility>
__global__ void k(int a, int b) {
    std::swap(a, b); // here
    printf("%d %d\n", a, b);
}
int main() {
    k<<<1, 1>>>(1, 2);
    cudaDeviceSynchronize();
}
