// Right:
void solve(float4 *host, float4 *device, int n, cudaStream_t *s) {
    const int part = 50000;
    for (int start = 0, p = 0; start < n; start += part, p = (p + 1) % 3) {
        int size = n - start < part ? n - start : part;
        cudaMemcpyAsync(device + start, host + start, 16 * size, cudaMemcpyHostToDevice, s[p]);
        brighten<<<size / 512 + 1, 512, 0, s[p]>>>(device + start, size);
        cudaMemcpyAsync(host + start, device + start, 16 * size, cudaMemcpyDeviceToHost, s[p]);
    }
}

// Wrong: race
void solve(float4 *host, float4 *device, int n,
           cudaStream_t *s) {
    int part = (n + 3) / 4;
    for (int p = 0; p * part < n; p++) {
        int size = min(part, n - p * part);
        size_t bytes = size * sizeof(float4);
        float4 *h = host + p * part, *d = device + p * part;
        cudaMemcpyAsync(d, h, bytes, cudaMemcpyDefault, s[p]);
        brighten<<<(size + 255) / 256, 256, 0, s[3 - p]>>>(d, size);
        cudaMemcpyAsync(h, d, bytes, cudaMemcpyDefault, s[p]);
    }
}
