// What the bus costs. Each row is a name and microseconds on the host's clock.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

__global__ void twice(const float *in, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = 2 * in[i];
}

__global__ void chase(const int *next, int *out, int hops) {
    int at = 0;
    for (int hop = 0; hop < hops; hop++) at += next[at] + 64;
    *out = at;
}

__global__ void busy(float *out, int rounds) {
    float v = threadIdx.x;
    for (int r = 0; r < rounds; r++) v = v * 0.5f + 1;
    out[blockIdx.x * blockDim.x + threadIdx.x] = v;
}

__global__ void roots(float *out, int rounds) {
    float v = threadIdx.x + 1;
    for (int r = 0; r < rounds; r++) v = rsqrtf(rsqrtf(v));
    out[blockIdx.x * blockDim.x + threadIdx.x] = v;
}

template <typename Work> void timed(const char *name, int size, Work work) {
    cudaDeviceSynchronize();
    auto start = std::chrono::steady_clock::now();
    work();
    cudaDeviceSynchronize();
    std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
    printf("%s_%d %.1f\n", name, size, taken.count());
}

int main() {
    const int MOST = 32 << 20, STREAMS = 8;
    char *pageable = (char *)malloc(MOST), *pinned, *pinned_too, *device, *device_too;
    cudaMallocHost(&pinned, MOST);
    cudaMallocHost(&pinned_too, MOST);
    cudaMalloc(&device, MOST);
    cudaMalloc(&device_too, MOST);
    memset(pageable, 0, MOST);
    memset(pinned, 0, MOST);
    memset(pinned_too, 0, MOST);
    cudaStream_t streams[STREAMS];
    for (auto &stream : streams) cudaStreamCreate(&stream);
    // Everything is used once first, so that no row pays for loading or setting up.
    cudaMemcpy(device, pageable, MOST, cudaMemcpyHostToDevice);
    cudaMemcpy(pageable, device, MOST, cudaMemcpyDeviceToHost);
    cudaMemcpy(device_too, pinned, MOST, cudaMemcpyHostToDevice);
    cudaMemcpy(pinned_too, device, MOST, cudaMemcpyDeviceToHost);
    cudaMemcpy(device_too, device, MOST, cudaMemcpyDeviceToDevice);
    cudaMemset(device, 0, MOST);
    twice<<<1, 256>>>((float *)device, (float *)device_too);
    chase<<<1, 1>>>((int *)device, (int *)device_too, 1);
    roots<<<1, 32>>>((float *)device, 1);
    for (auto stream : streams) {
        busy<<<1, 32, 0, stream>>>((float *)device, 1);
        cudaMemcpyAsync(device, pinned, 4096, cudaMemcpyHostToDevice, stream);
        cudaMemcpyAsync(pinned_too, device, 4096, cudaMemcpyDeviceToHost, stream);
        cudaDeviceSynchronize();
    }
    float *warm;
    cudaMallocManaged(&warm, 1024);
    memset(warm, 0, 1024);
    twice<<<1, 256>>>(warm, warm);

    for (int kilobytes : {4, 64, 1024, 8192, 32768}) {
        int bytes = kilobytes << 10;
        timed("pageable_up", kilobytes, [&] { cudaMemcpy(device, pageable, bytes, cudaMemcpyHostToDevice); });
        timed("pageable_down", kilobytes, [&] { cudaMemcpy(pageable, device, bytes, cudaMemcpyDeviceToHost); });
        timed("pinned_up", kilobytes, [&] { cudaMemcpy(device, pinned, bytes, cudaMemcpyHostToDevice); });
        timed("pinned_down", kilobytes, [&] { cudaMemcpy(pinned, device, bytes, cudaMemcpyDeviceToHost); });
        timed("within", kilobytes, [&] { cudaMemcpy(device_too, device, bytes, cudaMemcpyDeviceToDevice); });
    }
    for (int kilobytes : {64, 1024, 16384}) {
        int bytes = kilobytes << 10, blocks = bytes / 1024;
        float *managed, *fresh;
        cudaMallocManaged(&managed, bytes);
        cudaMallocManaged(&fresh, bytes);
        memset(managed, 0, bytes);
        // The first launch after an allocation also pays for that.
        twice<<<blocks, 256>>>((float *)device, (float *)device_too);
        timed("kernel", kilobytes, [&] { twice<<<blocks, 256>>>((float *)device, (float *)device_too); });
        timed("kernel_reads_host", kilobytes, [&] { twice<<<blocks, 256>>>((float *)pinned, (float *)device_too); });
        timed("kernel_writes_host", kilobytes, [&] { twice<<<blocks, 256>>>((float *)device, (float *)pinned); });
        timed("managed_first", kilobytes, [&] { twice<<<blocks, 256>>>(managed, (float *)device_too); });
        timed("managed_again", kilobytes, [&] { twice<<<blocks, 256>>>(managed, (float *)device_too); });
        timed("managed_untouched", kilobytes, [&] { twice<<<blocks, 256>>>((float *)device, fresh); });
        timed("managed_back", kilobytes, [&] { for (int i = 0; i < bytes / 4; i += 1024) managed[i] = 1; });
        timed("managed_prefetched", kilobytes, [&] {
            cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0};
            cudaMemPrefetchAsync(managed, bytes, gpu, 0);
            twice<<<blocks, 256>>>(managed, (float *)device_too);
        });
    }
    memset(pinned, 0, MOST);
    timed("chase_host", 200, [&] { chase<<<1, 1>>>((int *)pinned, (int *)device_too, 200); });
    timed("launches", 100, [&] { for (int i = 0; i < 100; i++) busy<<<1, 32>>>((float *)device, 1); });
    timed("both_ways", 32768, [&] {
        cudaMemcpyAsync(device, pinned, MOST, cudaMemcpyHostToDevice, streams[0]);
        cudaMemcpyAsync(pinned_too, device_too, MOST, cudaMemcpyDeviceToHost, streams[1]);
    });
    for (int count : {1, 2, 8}) {
        timed("small_kernels", count, [&] {
            for (int i = 0; i < 8; i++) busy<<<4, 64, 0, streams[i % count]>>>((float *)device + i * 256, 50000);
        });
        timed("large_kernels", count, [&] {
            for (int i = 0; i < 4; i++) roots<<<132, 1024, 0, streams[i % count]>>>((float *)device + (i << 19), 200);
        });
        timed("pipeline", count, [&] {
            for (int i = 0; i < 8; i++) {
                int part = MOST / 8, at = i * part;
                cudaStream_t stream = streams[i % count];
                cudaMemcpyAsync(device + at, pinned + at, part, cudaMemcpyHostToDevice, stream);
                twice<<<part / 1024, 256, 0, stream>>>((float *)(device + at), (float *)(device_too + at));
                cudaMemcpyAsync(pinned_too + at, device_too + at, part, cudaMemcpyDeviceToHost, stream);
            }
        });
    }
}
