// Passes over a table of records that is too large for L2.
#include "../ladders/ladder.cuh"
const int ROWS = 3 << 20, FIELDS = 4;

__global__ void field_a_block(const float *table, float *out) {
    int field = blockIdx.x % FIELDS, row = blockIdx.x / FIELDS * blockDim.x + threadIdx.x;
    out[field * ROWS + row] = table[row * FIELDS + field];
}

__global__ void field_a_layer(const float *table, float *out) {
    int field = blockIdx.y, row = blockIdx.x * blockDim.x + threadIdx.x;
    out[field * ROWS + row] = table[row * FIELDS + field];
}

__global__ void record_a_thread(const float4 *table, float *out) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float4 record = table[row];
    out[row] = record.x;
    out[ROWS + row] = record.y;
    out[2 * ROWS + row] = record.z;
    out[3 * ROWS + row] = record.w;
}

__global__ void change_since(const float *table, float *out, int lag) {
    int at = blockIdx.x * blockDim.x + threadIdx.x;
    out[at] = table[at] - table[max(at - lag, 0)];
}

int main() {
    float *table = numbers<float>(ROWS * FIELDS, 7), *out = numbers<float>(ROWS * FIELDS, 1);
    field_a_block<<<ROWS / 256 * FIELDS, 256>>>(table, out); show("block", out, 4096);
    field_a_layer<<<dim3(ROWS / 256, FIELDS), 256>>>(table, out); show("layer", out, 4096);
    record_a_thread<<<ROWS / 256, 256>>>((float4 *)table, out); show("thread", out, 4096);
    change_since<<<ROWS * FIELDS / 512, 512>>>(table, out, 1000); show("near", out, 4096);
    change_since<<<ROWS * FIELDS / 512, 512>>>(table, out, 1000000); show("far", out, 4096);
}
