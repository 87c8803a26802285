#include <cstdio>
#include <cstdlib>

// Each thread finds the variance of one column of x.
__global__ void spread(float *x, float *out, int rows) {
    int t = threadIdx.x;
    float sum = 0, squares = 0;
    for (int r = 0; r < rows; r++) {
        sum += x[r * 32 + t];
        squares += x[r * 32 + t] * x[r * 32 + t];
    }
    float mean = sum / rows;
    out[t] = squares / rows - mean * mean;
}

int main() {
    const int rows = 100;
    const int level = 10000;
    float *x, *out;
    cudaMallocManaged(&x, rows * 32 * sizeof(float));
    cudaMallocManaged(&out, 32 * sizeof(float));
    double exact[32];
    for (int t = 0; t < 32; t++) {
        double sum = 0, squares = 0;
        for (int r = 0; r < rows; r++) {
            double noise = rand() % 64 / 8.0;
            x[r * 32 + t] = level + noise;
            sum += noise;
            squares += noise * noise;
        }
        exact[t] = squares / rows - sum * sum / rows / rows;
    }
    spread<<<1, 32>>>(x, out, rows);
    cudaDeviceSynchronize();
    printf("%.3f, and should be %.3f\n", out[0], exact[0]);
}
