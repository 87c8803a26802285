// Right:
__managed__ int hits[256], by[256];
__managed__ float d[1024];
__global__ void shoot(int *hits, int *by, float *d, int n) {
    int target = blockIdx.x * blockDim.x + threadIdx.x;
    for (int shot = target; target < n && shot < 4 * n; shot += n) {
        hits[target] += d[shot] < 0.5f;
        by[target] = d[shot] < 0.5f ? shot : by[target];
    }
}

// Wrong: race
__global__ void shoot(int *hits, int *by, float *d, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= 4 * n)
        return;
    int x = i % n;
    hits[x] += d[i] < 0.5f;
    if (d[i] < 0.5f) {
        by[x] = i;
    }
}

__managed__ int hits[256], by[256];
__managed__ float d[1024];
