// expect h100: clean
// The ways in which the host does get the real address of a device variable.
#include <cstdio>
__device__ int d[4] = {1, 2, 3, 4};
__device__ int *inside = d + 1;
__device__ const char *name = "on the GPU";
__constant__ struct Pair { int a, b; } pair = {7, 8};
__global__ void tell(int **out) { *out = d + 2; }
__global__ void show(const int *p, const char *s) { printf("%d %s\n", *p, s); }
template <typename T> int first(const T &symbol) { int h; cudaMemcpyFromSymbol(&h, symbol, 4); return h; }
int main() {
    int **slot, *p, h;
    const char *s;
    cudaMallocManaged(&slot, 8);
    tell<<<1, 1>>>(slot);
    cudaDeviceSynchronize();
    printf("status %d", cudaMemcpy(&h, *slot, 4, cudaMemcpyDeviceToHost));
    printf(" %d\n", h);
    cudaMemcpyFromSymbol(&p, inside, 8);
    cudaMemcpyFromSymbol(&s, name, 8);
    show<<<1, 1>>>(p, s);
    cudaDeviceSynchronize();
    printf("%d %d\n", first(d), first(pair));
    printf("status %d", cudaMemcpyFromSymbol(&h, pair.a, 4, 4));
    printf(" %d\n", h);
    cudaGetSymbolAddress((void **)&p, pair);
    printf("status %d\n", cudaMemset(p, 0, 4));
    printf("%d\n", first(pair));
}
