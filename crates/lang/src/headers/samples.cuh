// What code from NVIDIA's samples expects of their helper_cuda.h. A program's own comes first.

void __fail_on(cudaError_t error, const char *what) {
    if (error == cudaSuccess) return;
    fprintf(stderr, "CUDA error %d (%s): %s\n", error, cudaGetErrorName(error), what);
    exit(EXIT_FAILURE);
}
/// Ends the program if a call has failed.
void checkCudaErrors(cudaError_t error) { __fail_on(error, cudaGetErrorString(error)); }
void getLastCudaError(const char *message) { __fail_on(cudaGetLastError(), message); }
/// There is one simulated GPU, with the number 0.
int findCudaDevice(int argc, const char **argv) { return 0; }
