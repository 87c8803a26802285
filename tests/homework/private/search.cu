__global__ void visit(const int *edges, int *level, int n, int depth, int *changed) {
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    if (v >= n || level[v] != depth) return;
    for (int e = 0; e < DEGREE; e++) {
        int next = edges[v * DEGREE + e];
        if (level[next] == -1) {
            level[next] = depth + 1;
            *changed = 1;
        }
    }
}

void search(const int *edges, int *level, int n) {
    int *changed;
    cudaMallocManaged(&changed, sizeof(int));
    *changed = 1;
    for (int depth = 0; *changed; depth++) {
        *changed = 0;
        visit<<<(n + 31) / 32, 32>>>(edges, level, n, depth, changed);
        cudaDeviceSynchronize();
    }
}
