#include <cstdio>
int main() {
    float *p;
    cudaMallocManaged(&p, 64);
    cudaMemPrefetchAsync(p, 64, 0); // here
    cudaMemAdvise(p, 64, cudaMemAdviseSetReadMostly, 0); // here
    printf("ok\n");
}
