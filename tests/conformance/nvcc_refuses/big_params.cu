#include <cstdio>
struct B {
    float v[10000];
};
__global__ void k(B b) { printf("%g\n", b.v[1]); } // here
int main() {
    static B b;
    k<<<1, 1>>>(b);
    cudaDeviceSynchronize();
}
