// expect h100: clean
// What a wait for the default stream covers.
#include <cstdio>
__global__ void slow(float *o) { float x = 1; for (int i = 0; i < 300000; i++) x = x * 0.999f + 1; *o = x; }
int main() {
    float *o, h;
    cudaMalloc(&o, 8);
    cudaMemset(o, 0, 8);
    cudaStream_t streams[3] = {0, 0, cudaStreamPerThread};
    cudaStreamCreate(&streams[0]);
    cudaStreamCreateWithFlags(&streams[1], cudaStreamNonBlocking);
    cudaEvent_t e;
    cudaEventCreate(&e);
    for (auto s : streams) slow<<<1, 1, 0, s>>>(o), cudaDeviceSynchronize();
    for (auto s : streams)
        for (int how = 0; how < 4; how++) {
            slow<<<1, 1, 0, s>>>(o);
            if (how == 0) printf("default %d, ", cudaStreamQuery(0));
            if (how == 1) cudaStreamSynchronize(0);
            if (how == 2) cudaMemcpy(&h, o + 1, 4, cudaMemcpyDeviceToHost);
            if (how == 3) cudaEventRecord(e), cudaEventSynchronize(e);
            printf("own %d\n", cudaStreamQuery(s));
            cudaDeviceSynchronize();
        }
}
