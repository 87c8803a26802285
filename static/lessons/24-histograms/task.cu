#include <cstdlib>

// Add each sale's amount to the total of its shop.
// There are at most 1,000 shops.
__global__ void tally(int2 *sales, int n, int *totals,
                      int shops) {
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = first; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&totals[sales[i].x], sales[i].y);
}

int main() {
    const int n = 32768;
    const int shops = 40;
    int2 *host = new int2[n], *sales;
    for (int i = 0; i < n; i++)
        host[i] = make_int2(rand() % shops, rand() % 100);
    int *totals;
    cudaMalloc(&sales, n * sizeof(int2));
    cudaMalloc(&totals, shops * sizeof(int));
    cudaMemcpy(sales, host, n * sizeof(int2), cudaMemcpyDefault);
    cudaMemset(totals, 0, shops * sizeof(int));
    tally<<<n / 1024 + 1, 256>>>(sales, n, totals, shops);
    cudaDeviceSynchronize();
}
