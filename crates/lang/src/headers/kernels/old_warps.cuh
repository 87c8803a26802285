// The shuffles and votes from before CUDA 9, which take whichever lanes happen to be there.

template <typename T> __device__ T __shfl(T value, int lane, int width = 32) {
    return __shfl_sync(__activemask(), value, lane, width);
}

template <typename T> __device__ T __shfl_up(T value, unsigned delta, int width = 32) {
    return __shfl_up_sync(__activemask(), value, delta, width);
}

template <typename T> __device__ T __shfl_down(T value, unsigned delta, int width = 32) {
    return __shfl_down_sync(__activemask(), value, delta, width);
}

template <typename T> __device__ T __shfl_xor(T value, int laneMask, int width = 32) {
    return __shfl_xor_sync(__activemask(), value, laneMask, width);
}

__device__ unsigned __ballot(int predicate) { return __ballot_sync(__activemask(), predicate); }
__device__ int __any(int predicate) { return __any_sync(__activemask(), predicate); }
__device__ int __all(int predicate) { return __all_sync(__activemask(), predicate); }
