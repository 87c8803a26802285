__global__ void spread(float *x, float *out, int rows) {
    int t = threadIdx.x;
    float sum = 0, squares = 0;
    for (int r = 0; r < rows; r++)
        sum += x[r * 32 + t];
    float mean = sum / rows;
    for (int r = 0; r < rows; r++) {
        float off = x[r * 32 + t] - mean;
        squares += off * off;
    }
    out[t] = squares / rows;
}
