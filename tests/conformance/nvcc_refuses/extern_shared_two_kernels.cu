#include <cstdio>
__global__ void a() {
    extern __shared__ int s[];
    s[0] = 1;
    printf("%d\n", s[0]);
}
__global__ void b() {
    extern __shared__ float s[]; // here
    s[0] = 2;
    printf("%g\n", s[0]);
}
int main() {
    a<<<1, 1, 8>>>();
    b<<<1, 1, 8>>>();
    cudaDeviceSynchronize();
}
