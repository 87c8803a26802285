__global__ void rings(float *image, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.y;
    int y = blockIdx.y * blockDim.y + threadIdx.x;
    if (x < w && y < h) {
        float r = hypotf(x - w / 2, y - h / 2);
        image[y * w + x] = cosf(r / 3);
    }
}

int main() {
    const int w = 72;
    const int h = 40;
    float *image;
    cudaMalloc(&image, w * h * sizeof(float));
    dim3 block(16, 16);
    dim3 grid((w + 15) / 16, (h + 15) / 16);
    rings<<<grid, block>>>(image, w, h);
    cudaDeviceSynchronize();
}
