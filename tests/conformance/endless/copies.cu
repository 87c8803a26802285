// Never run this on a GPU. Asynchronous copies without end, in two streams.
int main() {
    char *host, *device;
    cudaMallocHost(&host, 2 << 20);
    cudaMalloc(&device, 2 << 20);
    memset(host, 0, 2 << 20);
    cudaStream_t streams[2];
    for (auto &stream : streams) cudaStreamCreate(&stream);
    for (int turn = 0;; turn = 1 - turn)
        cudaMemcpyAsync(device + (turn << 20), host, 1 << 20, cudaMemcpyHostToDevice, streams[turn]);
}
