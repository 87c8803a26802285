// expect h100: clean
#include <cstdio>
#include <unistd.h>
__global__ void say(int n) { printf("kernel %d\n", n); }
#define AFTER(call) say<<<1, 1>>>(__LINE__); usleep(2000); call; printf("%s\n", #call); cudaDeviceSynchronize();
int main() {
    int *d, *e, *pinned, h = 0;
    cudaEvent_t event;
    cudaMalloc(&d, 8); cudaMalloc(&e, 8); cudaMallocHost(&pinned, 8); cudaEventCreate(&event);
    cudaMemset(d, 0, 8);
    AFTER(cudaMemcpy(d, &h, 4, cudaMemcpyHostToDevice))
    AFTER(cudaMemcpy(&h, d, 4, cudaMemcpyDeviceToHost))
    AFTER(cudaMemcpy(e, d, 4, cudaMemcpyDeviceToDevice))
    AFTER(cudaMemcpyAsync(pinned, d, 4, cudaMemcpyDeviceToHost))
    AFTER(cudaMemset(d, 0, 4))
    AFTER(cudaMemset(pinned, 0, 4))
    AFTER(cudaStreamQuery(0))
    AFTER(cudaEventRecord(event); cudaEventSynchronize(event))
    AFTER(cudaEventQuery(event))
    AFTER(cudaFree(0))
    AFTER(cudaFree(e))
    AFTER(cudaGetLastError())
}
