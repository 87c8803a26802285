// Right:
__global__ void serial(int *x, int n, int *ends) {
    int part = blockIdx.x * 64 + threadIdx.x, sum = 0;
    for (int i = 32 * part; i < min(n, 32 * part + 32); i++) x[i] = sum += x[i];
    ends[part] = sum;
}
__global__ void finish(int *x, int n, int *ends) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i >= 32 && i < n) x[i] += ends[i / 32 - 1];
}
void solve(int *x, int n) {
    int *ends, blocks = (n + 2047) / 2048;
    cudaMalloc(&ends, blocks * 64 * sizeof(int));
    serial<<<blocks, 64>>>(x, n, ends);
    if (n <= 32) return;
    solve(ends, (n + 31) / 32);
    finish<<<(n + 255) / 256, 256>>>(x, n, ends);
}

// Wrong: cells are wrong
const int PART = 2048;

__global__ void scan(int *x, int n, int *totals) {
    __shared__ int of_warp[8];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int first = blockIdx.x * PART + warp * 256 + lane;
    int v[8], carry = 0;
    for (int j = 0; j < 8; j++)
        v[j] = first + 32 * j < n ? x[first + 32 * j] : 0;
    for (int j = 0; j < 8; j++) {
        for (int gap = 1; gap < 32; gap *= 2) {
            int left = __shfl_up_sync(0xffffffff, v[j], gap);
            if (lane >= gap)
                v[j] += left;
        }
        v[j] += carry;
        carry = __shfl_sync(0xffffffff, v[j], 31);
    }
    if (lane == 0)
        of_warp[warp] = carry;
    __syncthreads();
    int before = 0;
    for (int other = 0; other < 8; other++)
        before += other < warp ? of_warp[other] : 0;
    for (int j = 0; j < 8; j++)
        if (first + 32 * j < n)
            x[first + 32 * j] = before + v[j];
    if (threadIdx.x == 255)
        totals[blockIdx.x] = before + carry;
}

__global__ void add(int *x, int n, const int *totals) {
    int first = (blockIdx.x + 1) * PART + threadIdx.x;
    int v[8], before = totals[blockIdx.x];
    for (int j = 0; j < 8; j++)
        v[j] = first + 256 * j < n ? x[first + 256 * j] : 0;
    for (int j = 0; j < 8; j++)
        if (first + 256 * j < n)
            x[first + 256 * j] = v[j] + before;
}

void solve(int *x, int n) {
    int *totals, blocks = (n + PART - 1) / PART;
    cudaMalloc(&totals, blocks * sizeof(int));
    scan<<<blocks, 256>>>(x, n, totals);
    if (blocks > 1) {
        add<<<blocks - 1, 256>>>(x, n, totals);
    }
    cudaFree(totals);
}
