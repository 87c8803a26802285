#include <cstdio>
__global__ void k(int n) { assert(n > 0); } // here
int main() {
    k<<<1, 1>>>(1);
    cudaDeviceSynchronize();
    printf("done\n");
}
