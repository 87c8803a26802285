// Which calls return the error of a kernel that has failed.
#include <cstdio>
#define SHOW(call) do { int status = (call); printf("%s: %d, last %d\n", #call, status, cudaGetLastError()); } while (0)
__global__ void bad(int *p) { *p = 1; }
__global__ void fine() {}
int main() {
    int *p, h, n;
    cudaStream_t s;
    cudaEvent_t e;
    cudaDeviceProp properties;
    size_t a, b;
    cudaMalloc(&p, 4); cudaStreamCreate(&s); cudaEventCreate(&e);
    bad<<<1, 1>>>(0);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaPeekAtLastError());
    SHOW(cudaGetDevice(&n));
    SHOW(cudaGetDeviceCount(&n));
    SHOW(cudaSetDevice(0));
    SHOW(cudaGetDeviceProperties(&properties, 0));
    SHOW(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 0));
    SHOW(cudaMemGetInfo(&a, &b));
    SHOW(cudaMemcpy(&h, p, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemset(p, 0, 4));
    SHOW(cudaEventRecord(e));
    SHOW(cudaStreamQuery(s));
    SHOW(cudaStreamDestroy(s));
    SHOW(cudaEventDestroy(e));
    SHOW(cudaFree(p));
    SHOW(cudaFree(0));
    fine<<<1, 1>>>();
    SHOW(cudaGetLastError());
    SHOW(cudaDeviceReset());
}
