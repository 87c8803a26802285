// While one part is computed or copied back, the next is
// on its way. Try streams[0] for all four.
#include <cstdio>

__global__ void scale(float *x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    x[i] = 2 * x[i] + 1;
}

int main() {
    const int part = 1 << 18, bytes = part * sizeof(float);
    float *host, *device;
    cudaMallocHost(&host, 4 * bytes);
    cudaMalloc(&device, 4 * bytes);
    for (int i = 0; i < 4 * part; i++) host[i] = i % 100;
    cudaStream_t streams[4];
    for (int s = 0; s < 4; s++) cudaStreamCreate(&streams[s]);
    // The first launch loads the code.
    cudaMemset(device, 0, 1024);
    scale<<<1, 256>>>(device);
    cudaDeviceSynchronize();
    for (int s = 0; s < 4; s++) {
        float *from = host + s * part, *own = device + s * part;
        cudaMemcpyAsync(own, from, bytes, cudaMemcpyHostToDevice, streams[s]);
        scale<<<part / 256, 256, 0, streams[s]>>>(own);
        cudaMemcpyAsync(from, own, bytes, cudaMemcpyDeviceToHost, streams[s]);
    }
    cudaDeviceSynchronize();
    printf("done %g\n", host[1]);
}
