#include <cstdio>

__global__ void exchange(int *keys, int j, int k) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, partner = i ^ j;
    if (partner > i) {
        int a = keys[i], b = keys[partner];
        if ((a > b) == ((i & k) == 0)) {
            keys[i] = b;
            keys[partner] = a;
        }
    }
}

__managed__ int keys[16] = {9, 3, 14, 7, 0, 12, 5, 10, 15, 1, 8, 6, 13, 2, 11, 4};

int main() {
    for (int k = 2; k <= 16; k *= 2)
        for (int j = k / 2; j > 0; j /= 2)
            exchange<<<2, 8>>>(keys, j, k);
    cudaDeviceSynchronize();
    printf("done %d\n", keys[15]);
}
