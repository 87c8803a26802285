// The everyday calls of cuBLAS, as a reference to check a kernel against. Matrices are
// column-major.

// Each row has a status's name, its code, and the text that cuBLAS gives for it.
#define STATUSES(F) \
    F(SUCCESS, 0, "success") \
    F(NOT_INITIALIZED, 1, "the library was not initialized") \
    F(ALLOC_FAILED, 3, "the resource allocation failed") \
    F(INVALID_VALUE, 7, "an unsupported value or parameter was passed to the function") \
    F(ARCH_MISMATCH, 8, "the function requires an architectural feature absent from the device") \
    F(MAPPING_ERROR, 11, "an access to GPU memory space failed") \
    F(EXECUTION_FAILED, 13, "the function failed to launch on the GPU") \
    F(INTERNAL_ERROR, 14, "an internal operation failed") \
    F(NOT_SUPPORTED, 15, "the requested functionality is not supported") \
    F(LICENSE_ERROR, 16, "the license check failed")

#define AS_VALUE(name, code, text) CUBLAS_STATUS_##name = code,
#define AS_NAME(name, code, text) case code: return "CUBLAS_STATUS_" #name;
#define AS_TEXT(name, code, text) case code: return text;
typedef enum cublasStatus { STATUSES(AS_VALUE) } cublasStatus_t;

const char *cublasGetStatusName(cublasStatus_t status) {
    switch (status) { STATUSES(AS_NAME) }
    return "unknown";
}

const char *cublasGetStatusString(cublasStatus_t status) {
    switch (status) { STATUSES(AS_TEXT) }
    return "unknown";
}

#undef STATUSES
#undef AS_VALUE
#undef AS_NAME
#undef AS_TEXT

enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C };
enum cublasPointerMode_t { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE };
enum cublasMath_t { CUBLAS_DEFAULT_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH };

typedef struct cublasContext {
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
    double *partial_sums;
} *cublasHandle_t;

#define REQUIRE_HANDLE if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    *handle = new cublasContext{};
    cudaMalloc(&(*handle)->partial_sums, (__primitives::THREADS + 1) * sizeof(double));
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    REQUIRE_HANDLE;
    cudaFree(handle->partial_sums);
    delete handle;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
    REQUIRE_HANDLE;
    handle->stream = stream;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t *stream) {
    REQUIRE_HANDLE;
    *stream = handle->stream;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
    REQUIRE_HANDLE;
    handle->pointer_mode = mode;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
    REQUIRE_HANDLE;
    return CUBLAS_STATUS_SUCCESS;
}

namespace cuBLAS {
cublasStatus_t __copy_matrix(int rows, int columns, size_t size, const void *from, int from_step,
                             void *to, int to_step, const cudaStream_t *stream) {
    if (rows < 0 || columns < 0 || from_step <= 0 || to_step <= 0)
        return CUBLAS_STATUS_INVALID_VALUE;
    size_t width = rows * size, height = columns, to_pitch = to_step * size,
           from_pitch = from_step * size;
    if (from_step == rows && to_step == rows) to_pitch = from_pitch = width *= columns, height = 1;
    cudaError_t error =
        stream ? cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, cudaMemcpyDefault,
                                   *stream)
               : cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, cudaMemcpyDefault);
    return error ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t __illegal(char type, const char *routine, int parameter) {
    printf(" ** On entry to %c%-5s parameter number %d had an illegal value\n", type, routine,
           parameter);
    return CUBLAS_STATUS_INVALID_VALUE;
}

// A factor such as alpha or beta is on the host or on the GPU, as the handle's pointer mode says.
template <typename T> struct __Factor {
    T value;
    const T *on_device;
    __Factor(cublasHandle_t handle, const T *given)
        : value(handle->pointer_mode ? T() : *given),
          on_device(handle->pointer_mode ? given : nullptr) {}
    __device__ T get() const { return on_device ? *on_device : value; }
};

// A vector with a negative step starts at its far end.
template <typename T> T *__start(T *vector, int count, int step) {
    return step < 0 ? vector + (1L - count) * step : vector;
}

// Element (i, j) is at `i * row_step + j * column_step`. A batch is strided, or a list of pointers.
template <typename T> struct __Matrices {
    T *first;
    long row_step, column_step, stride;
    T *const *list;
    __device__ T *at(int index) const { return list ? list[index] : first + index * stride; }
};

template <typename T>
__Matrices<T> __matrices(T *first, int leading, cublasOperation_t operation, long stride = 0,
                         T *const *list = nullptr) {
    return {first, operation ? leading : 1, operation ? 1 : leading, stride, list};
}

// Each thread of `__gemm` sums four rows by four columns. At an edge it repeats the last row or
// column, and does not store the repeats.
#define EACH(F) F(0) F(1) F(2) F(3)

#define START(n) \
    const In *row##n = a.at(blockIdx.z) + min(i + 32 * n, rows - 1) * a.row_step; \
    const In *column##n = b.at(blockIdx.z) + min(j + n, columns - 1) * b.column_step; \
    Sum sum##n##0 = 0, sum##n##1 = 0, sum##n##2 = 0, sum##n##3 = 0;

#define LOAD(n) Sum a##n = (Sum)row##n[in_row], b##n = (Sum)column##n[in_column];

#define ADD(n) \
    sum##n##0 = fma(a##n, b0, sum##n##0); \
    sum##n##1 = fma(a##n, b1, sum##n##1); \
    sum##n##2 = fma(a##n, b2, sum##n##2); \
    sum##n##3 = fma(a##n, b3, sum##n##3);

#define STORE(n) \
    store(i + 32 * n, j, sum##n##0); \
    store(i + 32 * n, j + 1, sum##n##1); \
    store(i + 32 * n, j + 2, sum##n##2); \
    store(i + 32 * n, j + 3, sum##n##3);

template <typename Sum, typename In, typename Out, typename Scale>
__global__ void __gemm(int rows, int columns, int depth, __Factor<Scale> alpha,
                       __Matrices<const In> a, __Matrices<const In> b, __Factor<Scale> beta,
                       __Matrices<Out> c) {
    int i = blockIdx.x * 128 + threadIdx.x, j = 4 * (blockIdx.y * blockDim.y + threadIdx.y);
    if (i >= rows || j >= columns) return;
    Sum times = (Sum)alpha.get(), kept = (Sum)beta.get();
    EACH(START)
    long in_row = 0, in_column = 0, along_row = a.column_step, along_column = b.row_step;
    for (int left = times == 0 ? 0 : depth; left > 0;
         left--, in_row += along_row, in_column += along_column) {
        EACH(LOAD)
        EACH(ADD)
    }

    auto store = [&](int row, int column, Sum sum) {
        if (row >= rows || column >= columns) return;
        Out &place = c.at(blockIdx.z)[row * c.row_step + column * c.column_step];
        place = (Out)(kept == 0 ? times * sum : fma(times, sum, kept * (Sum)place));
    };
    EACH(STORE)
}

#undef EACH
#undef START
#undef LOAD
#undef ADD
#undef STORE

template <typename Sum, typename In, typename Out, typename Scale>
cublasStatus_t __multiply(cublasHandle_t handle, char type, int rows, int columns, int depth,
                          const Scale *alpha, __Matrices<const In> a, __Matrices<const In> b,
                          const Scale *beta, __Matrices<Out> c, int count, bool is_a_turned,
                          bool is_b_turned) {
    REQUIRE_HANDLE;
    if (rows < 0 || columns < 0 || depth < 0)
        return __illegal(type, "GEMM", rows < 0 ? 3 : columns < 0 ? 4 : 5);
    if (a.row_step * a.column_step < max(is_a_turned ? depth : rows, 1))
        return __illegal(type, "GEMM", 8);
    if (b.row_step * b.column_step < max(is_b_turned ? columns : depth, 1))
        return __illegal(type, "GEMM", 10);
    if (c.column_step < max(rows, 1)) return __illegal(type, "GEMM", 13);

    if (!rows || !columns || count <= 0) return CUBLAS_STATUS_SUCCESS;
    size_t results = (size_t)rows * columns;
    __library_work(count * (((size_t)rows + columns) * depth * sizeof(In) + results * sizeof(Out)),
                   count * results * depth, sizeof(In));
    __gemm<Sum><<<dim3((rows + 127) / 128, (columns + 15) / 16, count), dim3(32, 4), 0,
                  handle->stream>>>(rows, columns, depth, __Factor<Scale>(handle, alpha), a, b,
                                    __Factor<Scale>(handle, beta), c);
    return CUBLAS_STATUS_SUCCESS;
}

#define ELEMENTWISE(name) \
    template <typename Each> __global__ void __##name(long count, Each each) { \
        long i = (long)blockIdx.x * blockDim.x + threadIdx.x; \
        if (i < count) each(i); \
    } \
    template <typename Each> \
    cublasStatus_t __run_##name(cublasHandle_t handle, long count, size_t bytes, Each each) { \
        if (count <= 0) return CUBLAS_STATUS_SUCCESS; \
        __library_work(bytes); \
        __##name<<<(count + 255) / 256, 256, 0, handle->stream>>>(count, each); \
        return CUBLAS_STATUS_SUCCESS; \
    }

ELEMENTWISE(gemv)
ELEMENTWISE(geam)
ELEMENTWISE(axpy)
ELEMENTWISE(scal)
ELEMENTWISE(copy)
#undef ELEMENTWISE

// Combines `get(i)` by `op`, and hands `finish` of that to the host or leaves it on the GPU.
#define REDUCTION(name) \
    template <typename T, typename Result, typename Get, typename Op, typename Finish> \
    __global__ void __##name(long count, Get get, Op op, Finish finish, T *partial, \
                             Result *result) { \
        Result value = count > 0 ? (Result)finish(__primitives::reduce(count, get, op, partial)) \
                                 : 0; \
        if (threadIdx.x == 0) *result = value; \
    } \
    template <typename T, typename Result, typename Get, typename Op, typename Finish> \
    cublasStatus_t __run_##name(cublasHandle_t handle, long count, size_t bytes, Get get, Op op, \
                                Finish finish, Result *result) { \
        REQUIRE_HANDLE; \
        Result *on_device = handle->pointer_mode \
                                ? result \
                                : (Result *)(handle->partial_sums + __primitives::THREADS); \
        __library_work(count > 0 ? bytes : 0); \
        __##name<<<1, __primitives::THREADS, 0, handle->stream>>>( \
            count, get, op, finish, (T *)handle->partial_sums, on_device); \
        if (!handle->pointer_mode) \
            cudaMemcpyAsync(result, on_device, sizeof(Result), cudaMemcpyDeviceToHost, \
                            handle->stream); \
        return !handle->pointer_mode && cudaStreamSynchronize(handle->stream) \
                   ? CUBLAS_STATUS_EXECUTION_FAILED \
                   : CUBLAS_STATUS_SUCCESS; \
    }

REDUCTION(dot)
REDUCTION(nrm2)
REDUCTION(asum)
REDUCTION(amax)
REDUCTION(amin)
#undef REDUCTION
}

#define TRANSFERS(verb) \
    cublasStatus_t cublas##verb##Matrix(int rows, int columns, int size, const void *from, \
                                        int fromLeading, void *to, int toLeading) { \
        return cuBLAS::__copy_matrix(rows, columns, size, from, fromLeading, to, toLeading, \
                                     nullptr); \
    } \
    cublasStatus_t cublas##verb##MatrixAsync(int rows, int columns, int size, const void *from, \
                                             int fromLeading, void *to, int toLeading, \
                                             cudaStream_t stream) { \
        return cuBLAS::__copy_matrix(rows, columns, size, from, fromLeading, to, toLeading, \
                                     &stream); \
    } \
    cublasStatus_t cublas##verb##Vector(int count, int size, const void *from, int fromStep, \
                                        void *to, int toStep) { \
        return cuBLAS::__copy_matrix(1, count, size, from, fromStep, to, toStep, nullptr); \
    } \
    cublasStatus_t cublas##verb##VectorAsync(int count, int size, const void *from, int fromStep, \
                                             void *to, int toStep, cudaStream_t stream) { \
        return cuBLAS::__copy_matrix(1, count, size, from, fromStep, to, toStep, &stream); \
    }

TRANSFERS(Set)
TRANSFERS(Get)
#undef TRANSFERS

#define GEMM_SHAPE \
    cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k

// Defines the matrix products of one type. X is that type's letter in cuBLAS's names.
#define PRODUCTS(X, T, Sum) \
    cublasStatus_t cublas##X##gemmStridedBatched( \
        GEMM_SHAPE, const T *alpha, const T *A, int lda, long long strideA, const T *B, int ldb, \
        long long strideB, const T *beta, T *C, int ldc, long long strideC, int count) { \
        return cuBLAS::__multiply<Sum>( \
            handle, *#X, m, n, k, alpha, cuBLAS::__matrices(A, lda, transa, strideA), \
            cuBLAS::__matrices(B, ldb, transb, strideB), beta, \
            cuBLAS::__matrices(C, ldc, CUBLAS_OP_N, strideC), count, transa, transb); \
    } \
    cublasStatus_t cublas##X##gemmBatched(GEMM_SHAPE, const T *alpha, const T *const *A, int lda, \
                                          const T *const *B, int ldb, const T *beta, T *const *C, \
                                          int ldc, int count) { \
        return cuBLAS::__multiply<Sum>( \
            handle, *#X, m, n, k, alpha, cuBLAS::__matrices<const T>(nullptr, lda, transa, 0, A), \
            cuBLAS::__matrices<const T>(nullptr, ldb, transb, 0, B), beta, \
            cuBLAS::__matrices<T>(nullptr, ldc, CUBLAS_OP_N, 0, C), count, transa, transb); \
    } \
    cublasStatus_t cublas##X##gemm(GEMM_SHAPE, const T *alpha, const T *A, int lda, const T *B, \
                                   int ldb, const T *beta, T *C, int ldc) { \
        return cublas##X##gemmStridedBatched(handle, transa, transb, m, n, k, alpha, A, lda, 0, B, \
                                             ldb, 0, beta, C, ldc, 0, 1); \
    }

PRODUCTS(S, float, float)
PRODUCTS(D, double, double)
PRODUCTS(H, __half, float)

typedef enum cudaDataType_t { CUDA_R_32F, CUDA_R_64F, CUDA_R_16F, CUDA_R_16BF = 14 } cudaDataType;

enum cublasComputeType_t {
    CUBLAS_COMPUTE_16F = 64,
    CUBLAS_COMPUTE_32F = 68,
    CUBLAS_COMPUTE_32F_PEDANTIC,
    CUBLAS_COMPUTE_64F
};

enum cublasGemmAlgo_t {
    CUBLAS_GEMM_DFALT = -1,
    CUBLAS_GEMM_DEFAULT = -1,
    CUBLAS_GEMM_DFALT_TENSOR_OP = 99,
    CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99
};

#define FORM(in, In, out, Out, compute, Scale, Sum) \
    if (Atype == in && Btype == in && Ctype == out && computeType == compute) \
        return cuBLAS::__multiply<Sum>( \
            handle, 'S', m, n, k, (const Scale *)alpha, \
            cuBLAS::__matrices((const In *)A, lda, transa), \
            cuBLAS::__matrices((const In *)B, ldb, transb), (const Scale *)beta, \
            cuBLAS::__matrices((Out *)C, ldc, CUBLAS_OP_N), 1, transa, transb);

// `computeType` is a `cublasComputeType_t`, or in older code a `cudaDataType`.
cublasStatus_t cublasGemmEx(GEMM_SHAPE, const void *alpha, const void *A, cudaDataType Atype,
                            int lda, const void *B, cudaDataType Btype, int ldb, const void *beta,
                            void *C, cudaDataType Ctype, int ldc, int computeType,
                            cublasGemmAlgo_t algorithm) {
    if (computeType == CUDA_R_32F || computeType == CUBLAS_COMPUTE_32F_PEDANTIC)
        computeType = CUBLAS_COMPUTE_32F;
    if (computeType == CUDA_R_16F) computeType = CUBLAS_COMPUTE_16F;
    if (computeType == CUDA_R_64F) computeType = CUBLAS_COMPUTE_64F;
    FORM(CUDA_R_32F, float, CUDA_R_32F, float, CUBLAS_COMPUTE_32F, float, float)
    FORM(CUDA_R_64F, double, CUDA_R_64F, double, CUBLAS_COMPUTE_64F, double, double)
    FORM(CUDA_R_16F, __half, CUDA_R_16F, __half, CUBLAS_COMPUTE_16F, __half, float)
    FORM(CUDA_R_16F, __half, CUDA_R_16F, __half, CUBLAS_COMPUTE_32F, float, float)
    FORM(CUDA_R_16F, __half, CUDA_R_32F, float, CUBLAS_COMPUTE_32F, float, float)
    FORM(CUDA_R_16BF, __nv_bfloat16, CUDA_R_16BF, __nv_bfloat16, CUBLAS_COMPUTE_32F, float, float)
    FORM(CUDA_R_16BF, __nv_bfloat16, CUDA_R_32F, float, CUBLAS_COMPUTE_32F, float, float)
    return CUBLAS_STATUS_NOT_SUPPORTED;
}

#undef FORM

#define EXTREME(x, T, name, is_better) \
    cublasStatus_t cublasI##x##name(cublasHandle_t handle, int n, const T *v, int step, \
                                    int *result) { \
        auto better = [=] __device__(int i, int j) { \
            T a = fabs(v[(long)i * step]), b = fabs(v[(long)j * step]); \
            return a is_better b || a == b && i < j ? i : j; \
        }; \
        return cuBLAS::__run_##name<int>(handle, step > 0 ? n : 0, n * sizeof(T), \
                                         [] BOTH(long i) { return (int)i; }, better, \
                                         [] BOTH(int i) { return i + 1; }, result); \
    }

// Defines the other routines of one type. X and x_ are that type's letter, as a capital and not.
#define ROUTINES(X, x_, T) \
    cublasStatus_t cublas##X##gemv(cublasHandle_t handle, cublasOperation_t trans, int m, int n, \
                                   const T *alpha, const T *A, int lda, const T *x, int incx, \
                                   const T *beta, T *y, int incy) { \
        REQUIRE_HANDLE; \
        if (int wrong = m < 0 ? 2 : n < 0 ? 3 : lda < max(m, 1) ? 6 : !incx ? 8 : !incy ? 11 : 0) \
            return cuBLAS::__illegal(*#X, "GEMV", wrong); \
        int rows = trans ? n : m, depth = trans ? m : n; \
        auto a = cuBLAS::__matrices(A, lda, trans); \
        cuBLAS::__Factor<T> times(handle, alpha), kept(handle, beta); \
        x = cuBLAS::__start(x, depth, incx); \
        y = cuBLAS::__start(y, rows, incy); \
        return cuBLAS::__run_gemv(handle, depth ? rows : 0, (size_t)m * n * sizeof(T), \
                                  [=] __device__(long i) { \
            T sum = 0; \
            for (long j = 0; j < depth; j++) \
                sum = fma(A[i * a.row_step + j * a.column_step], x[j * incx], sum); \
            y[i * incy] = kept.get() == 0 ? times.get() * sum \
                                          : fma(times.get(), sum, kept.get() * y[i * incy]); \
        }); \
    } \
    cublasStatus_t cublas##X##geam( \
        cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, \
        const T *alpha, const T *A, int lda, const T *beta, const T *B, int ldb, T *C, int ldc) { \
        REQUIRE_HANDLE; \
        if (m < 0 || n < 0 || lda < (transa ? n : m) || ldb < (transb ? n : m) || ldc < m) \
            return CUBLAS_STATUS_INVALID_VALUE; \
        cuBLAS::__Factor<T> of_a(handle, alpha), of_b(handle, beta); \
        return cuBLAS::__run_geam(handle, (long)m * n, 3L * m * n * sizeof(T), \
                                  [=] __device__(long at) { \
            long i = at % m, j = at / m; \
            T second = of_b.get() == 0 ? 0 : of_b.get() * B[transb ? j + i * ldb : i + j * ldb]; \
            C[i + j * ldc] = of_a.get() == 0 \
                                 ? second \
                                 : fma(of_a.get(), A[transa ? j + i * lda : i + j * lda], second); \
        }); \
    } \
    cublasStatus_t cublas##X##axpy(cublasHandle_t handle, int n, const T *alpha, const T *x, \
                                   int incx, T *y, int incy) { \
        REQUIRE_HANDLE; \
        cuBLAS::__Factor<T> times(handle, alpha); \
        x = cuBLAS::__start(x, n, incx); \
        y = cuBLAS::__start(y, n, incy); \
        return cuBLAS::__run_axpy(handle, n, 3 * sizeof(T) * n, [=] __device__(long i) { \
            y[i * incy] = fma(times.get(), x[i * incx], y[i * incy]); \
        }); \
    } \
    cublasStatus_t cublas##X##scal(cublasHandle_t handle, int n, const T *alpha, T *x, int incx) { \
        REQUIRE_HANDLE; \
        cuBLAS::__Factor<T> times(handle, alpha); \
        return cuBLAS::__run_scal(handle, incx > 0 ? n : 0, 2 * sizeof(T) * n, \
                                  [=] __device__(long i) { x[i * incx] *= times.get(); }); \
    } \
    cublasStatus_t cublas##X##copy(cublasHandle_t handle, int n, const T *x, int incx, T *y, \
                                   int incy) { \
        REQUIRE_HANDLE; \
        x = cuBLAS::__start(x, n, incx); \
        y = cuBLAS::__start(y, n, incy); \
        return cuBLAS::__run_copy(handle, n, 2 * sizeof(T) * n, \
                                  [=] __device__(long i) { y[i * incy] = x[i * incx]; }); \
    } \
    cublasStatus_t cublas##X##dot(cublasHandle_t handle, int n, const T *x, int incx, const T *y, \
                                  int incy, T *result) { \
        x = cuBLAS::__start(x, n, incx); \
        y = cuBLAS::__start(y, n, incy); \
        auto product = [=] BOTH(long i) { return x[i * incx] * y[i * incy]; }; \
        return cuBLAS::__run_dot<T>(handle, n, 2 * sizeof(T) * n, product, cuda::std::plus<T>(), \
                                    [] BOTH(T sum) { return sum; }, result); \
    } \
    cublasStatus_t cublas##X##nrm2(cublasHandle_t handle, int n, const T *x, int incx, \
                                   T *result) { \
        auto square = [=] BOTH(long i) { return (double)x[i * incx] * x[i * incx]; }; \
        return cuBLAS::__run_nrm2<double>(handle, incx > 0 ? n : 0, sizeof(T) * n, square, \
                                          cuda::std::plus<double>(), \
                                          [] BOTH(double sum) { return sqrt(sum); }, result); \
    } \
    cublasStatus_t cublas##X##asum(cublasHandle_t handle, int n, const T *x, int incx, \
                                   T *result) { \
        auto size = [=] BOTH(long i) { return fabs(x[i * incx]); }; \
        return cuBLAS::__run_asum<T>(handle, incx > 0 ? n : 0, sizeof(T) * n, size, \
                                     cuda::std::plus<T>(), [] BOTH(T sum) { return sum; }, \
                                     result); \
    } \
    EXTREME(x_, T, amax, >) \
    EXTREME(x_, T, amin, <)

ROUTINES(S, s, float)
ROUTINES(D, d, double)
#undef ROUTINES
#undef EXTREME
#undef PRODUCTS
#undef GEMM_SHAPE
#undef REQUIRE_HANDLE
