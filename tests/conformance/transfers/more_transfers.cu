// Other uses of the bus, as a check on the model. Each row is a name and microseconds.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

__global__ void saxpy(float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] += a * x[i];
}

__global__ void iterate(float *data, int rounds) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = data[i];
    for (int r = 0; r < rounds; r++) v = v * 0.25f + 2;
    data[i] = v;
}

bool is_warm;
cudaEvent_t begun, ended;

template <typename Work> void by_host(const char *name, Work work) {
    cudaDeviceSynchronize();
    auto start = std::chrono::steady_clock::now();
    work();
    cudaDeviceSynchronize();
    std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
    if (is_warm) printf("%s %.1f\n", name, taken.count());
}

template <typename Work> void by_events(const char *name, Work work) {
    cudaDeviceSynchronize();
    cudaEventRecord(begun);
    work();
    cudaEventRecord(ended);
    cudaEventSynchronize(ended);
    float milliseconds;
    cudaEventElapsedTime(&milliseconds, begun, ended);
    if (is_warm) printf("%s %.1f\n", name, 1000 * milliseconds);
}

int main() {
    const int N = 3 << 18, BYTES = 4 * N, BLOCKS = N / 256;
    float *pageable = (float *)malloc(BYTES), *pinned, *back, *x, *y;
    cudaMallocHost(&pinned, BYTES);
    cudaMallocHost(&back, BYTES);
    cudaMalloc(&x, BYTES);
    cudaMalloc(&y, BYTES);
    memset(pageable, 0, BYTES);
    memset(pinned, 0, BYTES);
    cudaEventCreate(&begun);
    cudaEventCreate(&ended);
    cudaEvent_t ready;
    cudaEventCreateWithFlags(&ready, cudaEventDisableTiming);
    cudaStream_t streams[4];
    for (auto &stream : streams) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    const cudaMemcpyKind UP = cudaMemcpyHostToDevice, DOWN = cudaMemcpyDeviceToHost;

    // The first round only warms everything up.
    for (int round = 0; round < 2; round++, is_warm = true) {
        auto whole_job = [&](float *host) {
            cudaMemcpy(x, host, BYTES, UP);
            cudaMemcpy(y, host, BYTES, UP);
            saxpy<<<BLOCKS, 256>>>(2, x, y);
            cudaMemcpy(host, y, BYTES, DOWN);
        };
        by_host("saxpy_pageable", [&] { whole_job(pageable); });
        by_host("saxpy_pinned", [&] { whole_job(pinned); });
        by_events("event_up_pageable", [&] { cudaMemcpy(x, pageable, 300000, UP); });
        by_events("event_down_pageable", [&] { cudaMemcpy(pageable, x, BYTES, DOWN); });
        by_events("event_up_pinned", [&] { cudaMemcpyAsync(x, pinned, 300000, UP); });
        by_events("event_down_pinned", [&] { cudaMemcpyAsync(back, x, BYTES, DOWN); });
        by_events("event_kernel", [&] { saxpy<<<BLOCKS, 256>>>(2, x, y); });
        by_events("event_fill", [&] { cudaMemsetAsync(y, 0, BYTES); });
        by_host("many_small_pageable", [&] { for (int i = 0; i < 50; i++) cudaMemcpy(x + 256 * i, pageable + 256 * i, 1024, UP); });
        by_host("many_small_queued", [&] { for (int i = 0; i < 50; i++) cudaMemcpyAsync(x + 256 * i, pinned + 256 * i, 1024, UP); });
        by_host("launch_and_wait", [&] {
            for (int i = 0; i < 40; i++) {
                iterate<<<2, 64>>>(x, 1);
                cudaDeviceSynchronize();
            }
        });
        by_host("launch_and_read_flag", [&] {
            for (int i = 0; i < 40; i++) {
                iterate<<<2, 64>>>(x, 1);
                cudaMemcpy(pageable, x, 4, DOWN);
            }
        });
        by_host("rows", [&] { cudaMemcpy2D(x, 8192, pinned, 4096, 4096, 300, UP); });
        by_host("two_uploads", [&] {
            cudaMemcpyAsync(x, pinned, BYTES, UP, streams[0]);
            cudaMemcpyAsync(y, pinned, BYTES, UP, streams[1]);
        });
        by_host("copy_beside_kernel", [&] {
            iterate<<<8, 128, 0, streams[0]>>>(y, 30000);
            cudaMemcpyAsync(x, pinned, BYTES, UP, streams[1]);
        });
        by_host("depth_first", [&] {
            for (int s = 0; s < 4; s++)
                for (int i = 0; i < 3; i++) iterate<<<6, 96, 0, streams[s]>>>(x + 1024 * s, 20000);
        });
        by_host("chained_by_events", [&] {
            for (int s = 0; s < 4; s++) {
                cudaStreamWaitEvent(streams[s], ready);
                iterate<<<6, 96, 0, streams[s]>>>(x, 20000);
                cudaEventRecord(ready, streams[s]);
            }
        });
        by_host("breadth_first_pipeline", [&] {
            const int PART = N / 4;
            for (int s = 0; s < 4; s++) cudaMemcpyAsync(x + s * PART, pinned + s * PART, 4 * PART, UP, streams[s]);
            for (int s = 0; s < 4; s++) iterate<<<PART / 256, 256, 0, streams[s]>>>(x + s * PART, 40);
            for (int s = 0; s < 4; s++) cudaMemcpyAsync(back + s * PART, x + s * PART, 4 * PART, DOWN, streams[s]);
        });

        float *a, *b;
        cudaMallocManaged(&a, BYTES);
        cudaMallocManaged(&b, BYTES);
        memset(a, 0, BYTES);
        memset(b, 0, BYTES);
        cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0}, host = {cudaMemLocationTypeHost, 0};
        by_events("managed_saxpy", [&] { saxpy<<<BLOCKS, 256>>>(2, a, b); });
        by_host("managed_copied_out", [&] { memcpy(pageable, b, BYTES); });
        by_host("managed_half_missing", [&] { saxpy<<<BLOCKS, 256>>>(2, a, b); });
        by_host("prefetch_to_host", [&] { cudaMemPrefetchAsync(b, BYTES, host, 0); });
        by_host("prefetch_to_gpu", [&] { cudaMemPrefetchAsync(b, BYTES, gpu, 0); });
        by_host("managed_ping_pong", [&] {
            for (int i = 0; i < 10; i++) {
                iterate<<<1, 32>>>(a, 1);
                cudaDeviceSynchronize();
                a[0] += 1;
            }
        });
    }
}
