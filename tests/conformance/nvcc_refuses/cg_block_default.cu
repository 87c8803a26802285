#include <cstdio>
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void k() {
    cg::thread_block b; // here
    b.sync();
    printf("ok\n");
}
int main() {
    k<<<1, 1>>>();
    cudaDeviceSynchronize();
}
