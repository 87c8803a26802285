// While one warp waits for its load, the scheduler
// issues from another. Click the chart's points to
// see the same launch with fewer resident warps.
__global__ void scale(float *x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = x[i];
    x[i] = v * v + 1.0f;
}

__managed__ float x[48 * 64];

int main() {
    scale<<<48, 64>>>(x);
    cudaDeviceSynchronize();
}
