#include <cstdio>

__global__ void score(int *buffer, const float *dist) {
    int t = threadIdx.x;
    float d1 = dist[t], d2 = dist[t + 64];
    int near = buffer[t];
    if (d1 < 0.5f)
        near += 1;
    if (d2 < 0.5f)
        near += 1;
    buffer[t] = near;
}

__managed__ int buffer[64];
__managed__ float dist[128];

int main() {
    for (int i = 0; i < 128; i++)
        dist[i] = i % 3 == 0 ? 0.9f : 0.1f;
    score<<<1, 64>>>(buffer, dist);
    cudaDeviceSynchronize();
    int wanted = 0, total = 0;
    for (int i = 0; i < 128; i++)
        wanted += dist[i] < 0.5f;
    for (int i = 0; i < 64; i++)
        total += buffer[i];
    printf("counted %d of %d\n", total, wanted);
}
