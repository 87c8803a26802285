// nvcc: -lcublas
// cuBLAS with transposes, leading dimensions, steps, batches and halves; and cuComplex.
#include <cstdio>
#include <cublas_v2.h>

template <typename T> void show(const char *name, const T *values, int count) {
    cudaDeviceSynchronize();
    double weighted = 0;
    for (int i = 0; i < count; i++) weighted += (i % 17 + 1) * (double)(float)values[i];
    printf("%s %.2f\n", name, weighted);
}
__global__ void multiply(cuComplex a, cuComplex b) {
    cuComplex product = cuCmulf(a, b), quotient = cuCdivf(a, b);
    printf("%.9g %.9g %.5f %.5f %.5f\n", product.x, product.y, quotient.x, quotient.y, cuCabsf(cuConjf(a)));
}

int main() {
    const int N = 6000;
    float *a, *b, *c, two = 2, minus = -1, zero = 0, result;
    half *x, *y;
    for (float **array : {&a, &b, &c}) cudaMallocManaged(array, N * sizeof(float));
    for (half **array : {&x, &y}) cudaMallocManaged(array, N * sizeof(half));
    for (int i = 0; i < N; i++) a[i] = i * 7 % 11 - 5, b[i] = i * 5 % 13 - 6, c[i] = i % 3, x[i] = a[i], y[i] = 0.0f;
    cublasHandle_t handle;
    cublasCreate(&handle);
    for (int turned = 0; turned < 4; turned++) {
        cublasSgemm(handle, turned & 1 ? CUBLAS_OP_T : CUBLAS_OP_N, turned & 2 ? CUBLAS_OP_T : CUBLAS_OP_N, 37, 19, 23, &two, a, 40, b, 25, &minus, c, 38);
        show("gemm", c, N);
    }
    cublasSgemmStridedBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, 130, 3, 4, &two, a, 130, 600, b, 4, 0, &zero, c, 130, 400, 3);
    show("batched", c, N);
    cublasSgemv(handle, CUBLAS_OP_N, 30, 20, &two, a, 31, b, 2, &minus, c, 1);
    cublasSgemv(handle, CUBLAS_OP_T, 30, 20, &two, a, 31, b, 1, &zero, c + 100, -3);
    show("gemv", c, N);
    cublasSaxpy(handle, 2000, &minus, a, 2, c, 3);
    cublasSscal(handle, 100, &two, c, 1);
    cublasScopy(handle, 50, b, -1, c + 7, 2);
    show("axpy", c, N);
    cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, 9, 7, &two, a, 8, &minus, b, 9, c, 10);
    show("geam", c, N);
    cublasSdot(handle, 2500, a, 2, b, 1, &result);
    printf("dot %g\n", result);
    cublasSnrm2(handle, N, a, 1, &result);
    printf("nrm2 %.3f\n", result);
    cublasSasum(handle, 100, b, 3, &result);
    int largest, smallest;
    cublasIsamax(handle, 3000, b + 1, 1, &largest);
    cublasIsamin(handle, 3000, b + 1, 2, &smallest);
    printf("asum %g %d %d\n", result, largest, smallest);

    half one = 1.0f, none = 0.0f;
    cublasHgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, 16, 8, 16, &one, x, 16, x + 300, 8, &none, y, 16);
    show("hgemm", y, 128);
    cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 16, 16, 32, &two, x, CUDA_R_16F, 16, x, CUDA_R_16F, 32, &zero, c, CUDA_R_32F, 16, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    show("gemm ex", c, 256);

    float on_host[4];
    cublasGetVector(4, sizeof(float), a, 3, on_host, 1);
    cublasSetMatrix(2, 2, sizeof(float), on_host, 2, c, 5);
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
    cublasSdot(handle, 7, c, 1, a, 1, c + 20);
    cublasSscal(handle, 10, c + 20, c, 1);
    show("on device", c, 21);
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
    cublasStatus_t status = cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 8, 8, 8, &two, a, 7, b, 8, &zero, c, 8);
    printf("%s: %s\n", cublasGetStatusName(status), cublasGetStatusString(status));
    cublasDestroy(handle);
    multiply<<<1, 1>>>(make_cuComplex(1.1f, -2.3f), make_cuComplex(0.7f, 5.9f));
    cudaDeviceSynchronize();
}
