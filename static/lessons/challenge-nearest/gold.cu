__device__ float dot(float4 u, float4 v, float sum) {
    return sum + u.x * v.x + u.y * v.y + u.z * v.z + u.w * v.w;
}

// |p - c|^2 = |p|^2 + |c|^2 - 2 p.c, and |p|^2 is the
// same for every centre.
__global__ void nearest(const float *points, const float *centres,
                        int *label, int n) {
    __shared__ float4 near[32 * 4];
    __shared__ float size[32];
    int t = threadIdx.x, i = blockIdx.x * 128 + t;
    float4 c = ((const float4 *)centres)[t], own[4];
    for (int k = 0; k < 4; k++)
        own[k] = ((const float4 *)points)[min(i, n - 1) * 4 + k];
    near[t] = c;
    float part = dot(c, c, 0);
    part += __shfl_xor_sync(0xffffffff, part, 1);
    part += __shfl_xor_sync(0xffffffff, part, 2);
    if (t % 4 == 0)
        size[t / 4] = -part / 2;
    __syncthreads();
    float most = -INFINITY;
    int best = 0;
    for (int j = 0; j < 32; j++) {
        float sum = size[j];
        for (int k = 0; k < 4; k++)
            sum = dot(own[k], near[4 * j + k], sum);
        best = sum > most ? j : best;
        most = fmaxf(most, sum);
    }
    if (i < n)
        label[i] = best;
}

void solve(const float *points, const float *centres,
           int *label, int n) {
    nearest<<<(n + 127) / 128, 128>>>(points, centres, label, n);
}
