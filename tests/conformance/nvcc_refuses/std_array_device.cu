#include <cstdio>
#include <array>
__global__ void k(std::array<int, 2> a) { printf("%d\n", a[1]); } // here
int main() {
    k<<<1, 1>>>({1, 2});
    cudaDeviceSynchronize();
}
