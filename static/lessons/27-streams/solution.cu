void solve(float4 *host, float4 *device, int n,
           cudaStream_t *s) {
    int part = (n + 3) / 4;
    for (int p = 0; p * part < n; p++) {
        int size = min(part, n - p * part);
        size_t bytes = size * sizeof(float4);
        float4 *h = host + p * part, *d = device + p * part;
        cudaMemcpyAsync(d, h, bytes, cudaMemcpyDefault, s[p]);
        brighten<<<(size + 255) / 256, 256, 0, s[p]>>>(d, size);
        cudaMemcpyAsync(h, d, bytes, cudaMemcpyDefault, s[p]);
    }
}
