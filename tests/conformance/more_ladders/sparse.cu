// A sparse matrix of 65,536 rows with 16 entries each on average, times a vector.
#include "../ladders/ladder.cuh"
const int ROWS = 1 << 16, EACH = 16, T = 128;

__global__ void fill_starts(int *starts) {
    int row = blockIdx.x * T + threadIdx.x;
    starts[row + 1] = (row + 1) * EACH - (row + 1 < ROWS ? mix(row) % 12 : 0);
}

__global__ void thread_a_row(const int *starts, const int *columns, const float *values, const float *x, float *y) {
    int row = blockIdx.x * T + threadIdx.x;
    float sum = 0;
    for (int at = starts[row]; at < starts[row + 1]; at++) sum += values[at] * x[columns[at]];
    y[row] = sum;
}

__global__ void warp_a_row(const int *starts, const int *columns, const float *values, const float *x, float *y) {
    int row = (blockIdx.x * T + threadIdx.x) / 32, lane = threadIdx.x & 31;
    float sum = 0;
    for (int at = starts[row] + lane; at < starts[row + 1]; at += 32) sum += values[at] * x[columns[at]];
    for (int gap = 16; gap; gap >>= 1) sum += __shfl_down_sync(~0u, sum, gap);
    if (lane == 0) y[row] = sum;
}

__global__ void padded_columns(const int *columns, const float *values, const float *x, float *y, int each) {
    int row = blockIdx.x * T + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < each; k++) sum += values[k * ROWS + row] * x[columns[k * ROWS + row]];
    y[row] = sum;
}

__global__ void thread_an_entry(const int *columns, const float *values, const float *x, float *y) {
    int at = blockIdx.x * T + threadIdx.x;
    atomicAdd(&y[at / EACH], values[at] * x[columns[at]]);
}

__global__ void transposed(const int *columns, const float *values, const float *x, float *y) {
    int at = blockIdx.x * T + threadIdx.x;
    atomicAdd(&y[columns[at]], values[at] * x[at / EACH]);
}

__global__ void search(const int *starts, const int *keys, float *y, int n) {
    int i = blockIdx.x * T + threadIdx.x, key = keys[i] * EACH, low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (starts[middle] < key) low = middle + 1;
        else high = middle;
    }
    y[i] = low;
}

int main() {
    int *starts = numbers<int>(ROWS + 1, 1), *columns = numbers<int>(ROWS * EACH, ROWS);
    float *values = numbers<float>(ROWS * EACH, 4), *x = numbers<float>(ROWS, 5), *y = numbers<float>(ROWS, 1);
    fill_starts<<<ROWS / T, T>>>(starts);
    thread_a_row<<<ROWS / T, T>>>(starts, columns, values, x, y); show("threads", y, ROWS);
    warp_a_row<<<ROWS * 32 / T, T>>>(starts, columns, values, x, y); show("warps", y, ROWS);
    padded_columns<<<ROWS / T, T>>>(columns, values, x, y, EACH); show("padded", y, ROWS);
    thread_an_entry<<<ROWS * EACH / T, T>>>(columns, values, x, y); show("entries", y, ROWS);
    transposed<<<ROWS * EACH / T, T>>>(columns, values, x, y); show("transposed", y, ROWS);
    search<<<ROWS / T, T>>>(starts, columns, y, ROWS); show("search", y, ROWS);
}
