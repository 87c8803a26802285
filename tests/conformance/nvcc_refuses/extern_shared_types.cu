#include <cstdio>
template <typename T> __global__ void k() {
    extern __shared__ T s[]; // here
    s[0] = 1;
    printf("%d\n", (int)s[0]);
}
int main() {
    k<int><<<1, 1, 8>>>();
    k<float><<<1, 1, 8>>>();
    cudaDeviceSynchronize();
}
