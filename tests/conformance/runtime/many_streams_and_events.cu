// expect h100: clean
#include <cstdio>
__global__ void add(int *p, int v) { *p += v; }
int main() {
    int *p, h, errors = 0;
    cudaMalloc(&p, 4);
    cudaMemset(p, 0, 4);
    for (int i = 0; i < 6000; i++) {
        cudaStream_t s;
        errors += cudaStreamCreate(&s) != cudaSuccess;
        add<<<1, 1, 0, s>>>(p, i);
        cudaStreamSynchronize(s);
        cudaStreamDestroy(s);
    }
    cudaMemcpy(&h, p, 4, cudaMemcpyDeviceToHost);
    printf("%d %d\n", h, errors);
}
