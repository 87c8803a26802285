#include <stdio.h>

__device__ void walk(const int *next, int *end, int job) {
    int at = threadIdx.x, hops = job % 16 == 0 ? 80 : 2;
    for (int hop = 0; hop < hops; hop++)
        at = next[at];
    end[job * blockDim.x + threadIdx.x] = at + job;
}

__device__ int taken;

__global__ void work(const int *next, int *end, int jobs) {
    __shared__ int job;
    while (true) {
        if (threadIdx.x == 0)
            job = atomicAdd(&taken, 1);
        __syncthreads();
        if (job >= jobs)
            break;
        walk(next, end, job);
        __syncthreads();
    }
}

int main() {
    const int jobs = 256;
    const int threads = 32;
    int sms, sum = 0, *next, *end;
    cudaDeviceGetAttribute(
        &sms, cudaDevAttrMultiProcessorCount, 0);
    cudaMallocManaged(&next, 128 * sizeof(int));
    cudaMallocManaged(&end, jobs * threads * sizeof(int));
    for (int i = 0; i < 128; i++)
        next[i] = (i + 1) % 101;
    work<<<4 * sms, threads>>>(next, end, jobs);
    cudaDeviceSynchronize();
    for (int i = 0; i < jobs * threads; i++)
        sum += end[i];
    printf("sum %d\n", sum);
}
