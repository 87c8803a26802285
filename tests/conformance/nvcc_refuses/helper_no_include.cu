#include <cstdio>
int main() {
    checkCudaErrors(cudaDeviceSynchronize()); // here
    printf("ok\n");
}
