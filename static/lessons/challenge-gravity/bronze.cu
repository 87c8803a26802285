__global__ void pull(const float4 *probes, const float4 *stars,
                     float4 *out, int n, int m) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float4 p = probes[i], sum = {0, 0, 0, 0};
    for (int j = 0; j < m; j++) {
        float4 s = stars[j];
        float x = s.x - p.x, y = s.y - p.y, z = s.z - p.z;
        float r = sqrtf(1 + x * x + y * y + z * z);
        sum.x += s.w * x / (r * r * r);
        sum.y += s.w * y / (r * r * r);
        sum.z += s.w * z / (r * r * r);
    }
    out[i] = sum;
}

void solve(const float4 *probes, const float4 *stars,
           float4 *out, int n, int m) {
    pull<<<(n + 127) / 128, 128>>>(probes, stars, out, n, m);
}
