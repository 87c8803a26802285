// Right:
__device__ int smallest(int target) {
    for (int a = 1; a <= 6; a++)
        for (int b = a; b <= 6; b++)
            if (a * a + b * b == target) return a;
    return 0;
}
__global__ void search(int *values, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        values[i] = smallest(values[i]);
}

// Wrong: cells are wrong
__global__ void search(int *values, int n) {
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    int stride = gridDim.x * blockDim.x;
    for (int i = first; i < n; i += stride) {
        int target = values[i], found = 0;
        for (int a = 1; a <= 6; a++) {
            for (int b = a + 1; b <= 6; b++) {
                if (a * a + b * b == target) {
                    found = a;
                    break;
                }
            }
        }
        values[i] = found;
    }
}
