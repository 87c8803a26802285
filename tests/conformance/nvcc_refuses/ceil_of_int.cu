#include <cstdio>
#include <cmath>
__global__ void k(int n) {
    int tiles = ceil(n / 16); // here
    printf("%d\n", tiles);
}
int main() {
    k<<<1, 1>>>(40);
    cudaDeviceSynchronize();
}
