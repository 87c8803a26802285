// Right:
__global__ void pull(const float4 *probes, const float4 *stars, float4 *out, int n, int m) {
    int i = blockIdx.x * 64 + threadIdx.x;
    if (i >= n) return;
    float4 p = probes[i], sum = {};
    for (const float4 *s = stars + m; s-- > stars;) {
        float3 d = {s->x - p.x, s->y - p.y, s->z - p.z};
        float f = s->w * __powf(1 + d.x * d.x + d.y * d.y + d.z * d.z, -1.5f);
        sum = {sum.x + f * d.x, sum.y + f * d.y, sum.z + f * d.z, 0};
    }
    out[i] = sum;
}
void solve(const float4 *probes, const float4 *stars, float4 *out, int n, int m) {
    pull<<<(n + 63) / 64, 64>>>(probes, stars, out, n, m);
}

// Wrong: `out[0].x`
__global__ void pull(const float4 *probes, const float4 *stars,
                     float4 *out, int n, int m) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float4 p = probes[i], sum = {0, 0, 0, 0};
    for (int j = 0; j < m; j++) {
        float4 s = stars[j];
        float x = s.x - p.x, y = s.y - p.y, z = s.z - p.z;
        float near = rsqrtf(1 + x * x + y * y + z * z);
        float f = s.w * near * near;
        sum.x += f * x;
        sum.y += f * y;
        sum.z += f * z;
    }
    out[i] = sum;
}

void solve(const float4 *probes, const float4 *stars,
           float4 *out, int n, int m) {
    pull<<<(n + 127) / 128, 128>>>(probes, stars, out, n, m);
}
