// nvcc: -rdc=true
// A quicksort that launches itself in streams of its own, and a chain of tail launches.
#include <cstdio>
struct Range { int low, high, unused[20]; };
__managed__ int data[40], trail[4], steps;

__global__ void sort(int *data, Range range) {
    int left = range.low, right = range.high, pivot = data[(left + right) / 2];
    while (left <= right) {
        while (data[left] < pivot) left++;
        while (data[right] > pivot) right--;
        if (left > right) break;
        int kept = data[left];
        data[left++] = data[right];
        data[right--] = kept;
    }
    Range parts[2] = {{range.low, right}, {left, range.high}};
    for (Range part : parts) {
        if (part.low >= part.high) continue;
        cudaStream_t stream;
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
        sort<<<1, 1, 0, stream>>>(data, part);
        cudaStreamDestroy(stream);
    }
}
template <int Factor> __global__ void scale(int *data) {
    extern __shared__ int staged[];
    staged[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x] * Factor;
}
__device__ void twice(int *data) {
    scale<2><<<1, dim3(20), 80>>>(data);
    scale<3><<<1, 20, 80>>>(data);
}
__global__ void in_order() { twice(data + 20 * blockIdx.x); }
__global__ void chain(int depth) {
    trail[depth] = ++steps;
    if (depth < 3) chain<<<1, 1, 0, cudaStreamTailLaunch>>>(depth + 1);
}

int main() {
    for (int i = 0; i < 40; i++) data[i] = i * 37 % 41;
    sort<<<1, 1>>>(data, Range{0, 39});
    in_order<<<2, 1>>>();
    chain<<<1, 1>>>(0);
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    for (int value : data) printf("%d ", value);
    printf("\n%d %d\n", trail[0], trail[3]);
}
