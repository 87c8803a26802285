__global__ void nearest(const float *points, const float *centres,
                        int *label, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float least = INFINITY;
    for (int c = 0; c < 32; c++) {
        float sum = 0;
        for (int k = 0; k < 16; k++) {
            float d = points[i * 16 + k] - centres[c * 16 + k];
            sum += d * d;
        }
        if (sum < least) {
            least = sum;
            label[i] = c;
        }
    }
}

void solve(const float *points, const float *centres,
           int *label, int n) {
    nearest<<<(n + 127) / 128, 128>>>(points, centres, label, n);
}
