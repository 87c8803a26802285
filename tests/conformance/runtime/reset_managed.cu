// expect h100: clean
// A reset leaves managed variables as they are.
#include <cstdio>
__managed__ int m = 5;
__global__ void change() { m++; }
int main() { change<<<1, 1>>>(); cudaDeviceSynchronize(); printf("%d\n", m); fflush(stdout); cudaDeviceReset(); change<<<1, 1>>>(); cudaDeviceSynchronize(); printf("%d\n", m); }
