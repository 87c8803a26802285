// Pitched memory in three dimensions, which is copied a slice at a time.

struct cudaExtent { size_t width, height, depth; };
struct cudaPos { size_t x, y, z; };

struct cudaPitchedPtr {
    void *ptr;
    size_t pitch, xsize, ysize;
};

struct cudaMemcpy3DParms {
    cudaPos srcPos;
    cudaPitchedPtr srcPtr;
    cudaPos dstPos;
    cudaPitchedPtr dstPtr;
    cudaExtent extent;
    cudaMemcpyKind kind;
};

cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) asm("Construct");
cudaPos make_cudaPos(size_t x, size_t y, size_t z) asm("Construct");
cudaPitchedPtr make_cudaPitchedPtr(void *pointer, size_t pitch, size_t width, size_t height)
    asm("Construct");

cudaError_t cudaMalloc3D(cudaPitchedPtr *volume, cudaExtent extent) {
    *volume = {NULL, 0, extent.width, extent.height};
    return cudaMallocPitch(&volume->ptr, &volume->pitch, extent.width,
                           extent.height * extent.depth);
}

char *__slice(cudaPitchedPtr volume, cudaPos start, size_t z) {
    return (char *)volume.ptr + ((start.z + z) * volume.ysize + start.y) * volume.pitch + start.x;
}

cudaError_t __copy_slices(const cudaMemcpy3DParms *copy, const cudaStream_t *stream) {
    cudaError_t error = __status();
    for (size_t z = 0; z < copy->extent.depth && !error; z++) {
        char *to = __slice(copy->dstPtr, copy->dstPos, z),
             *from = __slice(copy->srcPtr, copy->srcPos, z);
        size_t width = copy->extent.width, height = copy->extent.height;
        error = stream ? cudaMemcpy2DAsync(to, copy->dstPtr.pitch, from, copy->srcPtr.pitch, width,
                                           height, copy->kind, *stream)
                       : cudaMemcpy2D(to, copy->dstPtr.pitch, from, copy->srcPtr.pitch, width,
                                      height, copy->kind);
    }
    return error;
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *copy) { return __copy_slices(copy, NULL); }

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *copy, cudaStream_t stream = 0) {
    return __copy_slices(copy, &stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr volume, int value, cudaExtent extent) {
    cudaError_t error = __status();
    for (size_t z = 0; z < extent.depth && !error; z++)
        error =
            cudaMemset2D(__slice(volume, {}, z), volume.pitch, value, extent.width, extent.height);
    return error;
}
