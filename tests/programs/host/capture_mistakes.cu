// What CUDA answers to calls that a capture forbids.
#include <cstdio>

__global__ void nothing() {}

template <typename Mistake> void during_capture(cudaStream_t stream, Mistake mistake) {
    cudaGraph_t graph;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    nothing<<<1, 1, 0, stream>>>();
    int error = mistake(), at_end = cudaStreamEndCapture(stream, &graph);
    printf("%d %d\n", error, at_end);
    cudaGetLastError();
}

int main() {
    cudaStream_t stream, other;
    cudaEvent_t event;
    cudaGraph_t graph;
    int *device, value;
    cudaStreamCreate(&stream);
    cudaStreamCreate(&other);
    cudaEventCreate(&event);
    cudaMalloc(&device, 4);
    cudaMemset(device, 0, 4);
    printf("%d\n", cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    printf("%d\n", cudaStreamEndCapture(stream, &graph));
    cudaGetLastError();
    during_capture(stream, [&] { return cudaStreamSynchronize(stream); });
    during_capture(stream, [&] { return cudaDeviceSynchronize(); });
    during_capture(stream, [&] { int *more; return cudaMalloc(&more, 4); });
    during_capture(stream, [&] { return cudaMemcpy(&value, device, 4, cudaMemcpyDeviceToHost); });
    during_capture(stream, [&] { nothing<<<1, 1>>>(); return cudaGetLastError(); });
    during_capture(stream, [&] {
        cudaEventRecord(event, stream);
        cudaStreamWaitEvent(other, event);
        nothing<<<1, 1, 0, other>>>();
        return cudaGetLastError();
    });
}
