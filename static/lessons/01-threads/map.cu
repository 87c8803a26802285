// Each thread writes its number into a cell of its own.
__global__ void number(int *cells) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    cells[i] = i;
}

__managed__ int cells[4 * 64];

int main() {
    number<<<4, 64>>>(cells);
    cudaDeviceSynchronize();
}
