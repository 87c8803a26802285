void solve(float *x, int n, int rounds) {
    size_t bytes = n * sizeof(float);
    float *in, *out;
    cudaMalloc(&in, bytes);
    cudaMalloc(&out, bytes);
    cudaMemcpy(in, x, bytes, cudaMemcpyHostToDevice);
    for (int r = 0; r < rounds; r++) {
        smooth<<<(n + 255) / 256, 256>>>(in, out, n);
        float *newest = out;
        out = in;
        in = newest;
    }
    cudaMemcpy(x, in, bytes, cudaMemcpyDeviceToHost);
    cudaFree(in);
    cudaFree(out);
}
