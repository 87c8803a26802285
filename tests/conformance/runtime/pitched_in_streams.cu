// expect h100: clean
#include <cstdio>
int main() {
    char *d, *h;
    size_t pitch;
    cudaMallocPitch(&d, &pitch, 5, 3);
    cudaMallocHost(&h, 18);
    cudaStream_t s;
    cudaStreamCreate(&s);
    cudaMemsetAsync(h, '.', 18, s);
    cudaMemset2DAsync(d, pitch, 'a', 5, 3, s);
    cudaMemset2DAsync(d + pitch + 1, pitch, 'b', 2, 2, s);
    cudaMemcpy2DAsync(h, 6, d, pitch, 5, 3, cudaMemcpyDeviceToHost, s);
    cudaFreeAsync(d, s);
    printf("%d\n", cudaStreamSynchronize(s));
    printf("%.18s\n", h);
}
