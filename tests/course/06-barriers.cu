// Right:
__managed__ int values[256];
__global__ void ring(int *values, int rounds) {
    __shared__ int cell[2][256];
    int t = threadIdx.x, own = values[t];
    for (int r = 0; r < rounds; r++) {
        cell[r % 2][t] = own;
        __syncthreads();
        own += cell[r % 2][t + 1 == blockDim.x ? 0 : t + 1];
    }
    values[t] = own;
}

// Wrong: race
__global__ void ring(int *values, int rounds) {
    __shared__ int cell[256];
    int t = threadIdx.x, right = (t + 1) % blockDim.x;
    cell[t] = values[t];
    for (int r = 0; r < rounds; r++) {
        int neighbour = cell[right];
        __syncthreads();
        cell[t] += neighbour;
    }
    values[t] = cell[t];
}

__managed__ int values[256];
