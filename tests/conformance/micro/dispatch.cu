// How fast blocks are handed out, and how long a place stays empty between two of them.
#include "../ladders/ladder.cuh"

__global__ void nothing() {}
__global__ void store(int *out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
__global__ void load_and_store(int *out) { out[blockIdx.x * blockDim.x + threadIdx.x] += 1; }

int main() {
    int *out = numbers<int>(1 << 22, 1);
    const int HALF = 120 << 10;
    cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, HALF);
    cudaFuncSetAttribute(store, cudaFuncAttributeMaxDynamicSharedMemorySize, HALF);
    cudaFuncSetAttribute(load_and_store, cudaFuncAttributeMaxDynamicSharedMemorySize, HALF);
    for (int blocks : {1, 132, 528, 2112, 8448})
        for (int threads : {32, 256, 1024}) nothing<<<blocks, threads>>>();
    for (int blocks : {1, 132, 3960})
        for (int threads : {32, 1024}) {
            store<<<blocks, threads>>>(out);
            load_and_store<<<blocks, threads>>>(out);
        }
    for (int threads : {32, 256, 1024}) {
        nothing<<<3960, threads, HALF>>>();
        store<<<3960, threads, HALF>>>(out);
        load_and_store<<<3960, threads, HALF>>>(out);
    }
    show("done", out, 1);
}
