#include <cstdio>
int main() {
    cudaDeviceProp p;
    cudaGetDeviceProperties(&p, 0);
    printf("%d %d %d %d %d\n", p.clockRate, p.memoryClockRate, p.deviceOverlap, p.kernelExecTimeoutEnabled, // here
           p.computeMode); // here
}
