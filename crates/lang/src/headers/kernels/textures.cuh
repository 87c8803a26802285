// Texture objects in one and two dimensions, and the CUDA arrays that they read.

enum cudaChannelFormatKind {
    cudaChannelFormatKindSigned,
    cudaChannelFormatKindUnsigned,
    cudaChannelFormatKindFloat,
    cudaChannelFormatKindNone
};

enum cudaResourceType {
    cudaResourceTypeArray,
    cudaResourceTypeMipmappedArray,
    cudaResourceTypeLinear,
    cudaResourceTypePitch2D
};

enum cudaTextureAddressMode {
    cudaAddressModeWrap,
    cudaAddressModeClamp,
    cudaAddressModeMirror,
    cudaAddressModeBorder
};

enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum { cudaArrayDefault = 0, cudaArraySurfaceLoadStore = 2 };

struct cudaChannelFormatDesc {
    int x, y, z, w;
    cudaChannelFormatKind f;
};

struct cudaArray {
    char *__texels;
    cudaChannelFormatDesc __format;
    size_t __width, __height;
};

typedef cudaArray *cudaArray_t;
typedef const cudaArray *cudaArray_const_t;
typedef unsigned long long cudaTextureObject_t;

struct cudaResourceDesc {
    cudaResourceType resType;
    union {
        struct { cudaArray_t array; } array;
        struct {
            void *devPtr;
            cudaChannelFormatDesc desc;
            size_t sizeInBytes;
        } linear;
        struct {
            void *devPtr;
            cudaChannelFormatDesc desc;
            size_t width, height, pitchInBytes;
        } pitch2D;
    } res;
};

struct cudaTextureDesc {
    cudaTextureAddressMode addressMode[3];
    cudaTextureFilterMode filterMode;
    cudaTextureReadMode readMode;
    int sRGB;
    float borderColor[4];
    int normalizedCoords;
    unsigned maxAnisotropy;
};

struct cudaResourceViewDesc;

// A texture object points to one of these. The simulator's `texture.rs` reads it as words.
struct __Texture {
    const void *texels;
    unsigned width, height, pitch, channels, channel_bytes, kind;
    unsigned address_modes[2], is_filtered, gives_fractions, has_unit_coordinates, is_fetched;
    float border[4];
};

size_t __texel_bytes(cudaChannelFormatDesc format) {
    return (format.x + format.y + format.z + format.w) / 8;
}

bool __is_texel_format(cudaChannelFormatDesc format) {
    bool is_alike = format.y == 0 && format.z == 0 && format.w == 0 ||
                    format.y == format.x && format.z == format.w &&
                        (format.z == 0 || format.z == format.x);
    return is_alike && (format.x == 32 || format.x == 16 ||
                        format.x == 8 && format.f != cudaChannelFormatKindFloat);
}

cudaError_t __refuse_format() {
    return __refuse(cudaErrorInvalidChannelDescriptor,
                    "a texel has 1, 2 or 4 channels, all of 8, 16 or 32 bits");
}

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

cudaChannelFormatDesc cudaCreateChannelDescHalf() {
    return {16, 0, 0, 0, cudaChannelFormatKindFloat};
}

cudaChannelFormatDesc cudaCreateChannelDescHalf2() {
    return {16, 16, 0, 0, cudaChannelFormatKindFloat};
}

cudaChannelFormatDesc cudaCreateChannelDescHalf4() {
    return {16, 16, 16, 16, cudaChannelFormatKindFloat};
}

template <typename T> struct __Texel {
    static cudaChannelFormatDesc format() { return {0, 0, 0, 0, cudaChannelFormatKindNone}; }
};

#define TEXEL(T, Channel, count, kind, ...) \
    template <> struct __Texel<T> { \
        static cudaChannelFormatDesc format() { \
            int bits = 8 * sizeof(Channel); \
            return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 2 ? bits : 0, \
                    cudaChannelFormatKind##kind}; \
        } \
        static __device__ T of(uint4 all) { return __VA_ARGS__; } \
    };

#define TEXELS(name, T, kind, of) \
    TEXEL(T, T, 1, kind, of(all.x)) \
    TEXEL(name##1, T, 1, kind, make_##name##1(of(all.x))) \
    TEXEL(name##2, T, 2, kind, make_##name##2(of(all.x), of(all.y))) \
    TEXEL(name##4, T, 4, kind, make_##name##4(of(all.x), of(all.y), of(all.z), of(all.w)))

TEXELS(char, signed char, Signed, )
TEXELS(short, short, Signed, )
TEXELS(int, int, Signed, )
TEXEL(char, char, 1, Signed, all.x)
TEXELS(uchar, unsigned char, Unsigned, )
TEXELS(ushort, unsigned short, Unsigned, )
TEXELS(uint, unsigned, Unsigned, )
TEXELS(float, float, Float, __uint_as_float)
#undef TEXEL
#undef TEXELS

template <typename T> cudaChannelFormatDesc cudaCreateChannelDesc() { return __Texel<T>::format(); }

cudaError_t cudaMallocArray(cudaArray_t *array, const cudaChannelFormatDesc *format, size_t width,
                            size_t height = 0, unsigned flags = 0) {
    if (!__is_texel_format(*format)) return __refuse_format();
    if (width == 0) return __refuse(cudaErrorInvalidValue, "an array has a width");
    cudaArray made = {nullptr, *format, width, max(height, 1ul)};
    char *texels;
    cudaError_t error = cudaMalloc(&texels, made.__width * made.__height * __texel_bytes(*format));
    if (error == cudaSuccess) made.__texels = texels, *array = new cudaArray(made);
    return error;
}

cudaError_t cudaFreeArray(cudaArray_t array) {
    cudaError_t error = cudaFree(array ? array->__texels : nullptr);
    delete array;
    return error;
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *format, cudaArray_const_t array) {
    return *format = array->__format, cudaSuccess;
}

// Positions and widths along a row are in bytes.
size_t __pitch_of(cudaArray_const_t array) {
    return array->__width * __texel_bytes(array->__format);
}

char *__texel_at(cudaArray_const_t array, size_t x, size_t y) {
    return array->__texels + y * __pitch_of(array) + x;
}

// Defines the copies to and from an array, with or without a last argument for the stream.
#define COPIES(Async, parameter, ...) \
    cudaError_t cudaMemcpy2DToArray##Async(cudaArray_t to, size_t x, size_t y, const void *from, \
                                           size_t pitch, size_t width, size_t height, \
                                           cudaMemcpyKind kind parameter) { \
        return cudaMemcpy2D##Async(__texel_at(to, x, y), __pitch_of(to), from, pitch, width, \
                                   height, kind __VA_ARGS__); \
    } \
    cudaError_t cudaMemcpy2DFromArray##Async(void *to, size_t pitch, cudaArray_const_t from, \
                                             size_t x, size_t y, size_t width, size_t height, \
                                             cudaMemcpyKind kind parameter) { \
        return cudaMemcpy2D##Async(to, pitch, __texel_at(from, x, y), __pitch_of(from), width, \
                                   height, kind __VA_ARGS__); \
    } \
    cudaError_t cudaMemcpyToArray##Async(cudaArray_t to, size_t x, size_t y, const void *from, \
                                         size_t bytes, cudaMemcpyKind kind parameter) { \
        return cudaMemcpy##Async(__texel_at(to, x, y), from, bytes, kind __VA_ARGS__); \
    } \
    cudaError_t cudaMemcpyFromArray##Async(void *to, cudaArray_const_t from, size_t x, size_t y, \
                                           size_t bytes, cudaMemcpyKind kind parameter) { \
        return cudaMemcpy##Async(to, __texel_at(from, x, y), bytes, kind __VA_ARGS__); \
    }

#define STREAM , cudaStream_t stream = 0
COPIES(, , )
COPIES(Async, STREAM, , stream)
#undef COPIES
#undef STREAM

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *object, const cudaResourceDesc *resource,
                                    const cudaTextureDesc *how, const cudaResourceViewDesc *view) {
    __Texture made = {};
    cudaChannelFormatDesc format;
    if (resource->resType == cudaResourceTypeArray) {
        cudaArray_t array = resource->res.array.array;
        if (!array) return __refuse(cudaErrorInvalidResourceHandle, "the resource has no array");
        format = array->__format;
        made = {array->__texels, (unsigned)array->__width, (unsigned)array->__height,
                (unsigned)__pitch_of(array)};
    } else if (resource->resType == cudaResourceTypePitch2D) {
        auto &rows = resource->res.pitch2D;
        if (rows.pitchInBytes % 32)
            return __refuse(cudaErrorInvalidValue,
            "the pitch of a texture is a multiple of 32 bytes, as that from `cudaMallocPitch` is");
        format = rows.desc;
        made = {rows.devPtr, (unsigned)rows.width, (unsigned)rows.height,
                (unsigned)rows.pitchInBytes};
    } else {
        format = resource->res.linear.desc;
        made = {resource->res.linear.devPtr,
                (unsigned)(resource->res.linear.sizeInBytes / max(__texel_bytes(format), 1ul)), 1};
        made.is_fetched = true;
    }

    if (!__is_texel_format(format)) return __refuse_format();
    if (!made.texels || !made.width || !made.height)
        return __refuse(cudaErrorInvalidValue, "the resource has no texels");

    made.channel_bytes = format.x / 8;
    made.channels = __texel_bytes(format) / made.channel_bytes;
    made.kind = format.f;
    made.is_filtered = how->filterMode == cudaFilterModeLinear && !made.is_fetched;
    made.gives_fractions = how->readMode == cudaReadModeNormalizedFloat;
    made.has_unit_coordinates = how->normalizedCoords;

    if (made.gives_fractions && format.x == 32)
        return __refuse(cudaErrorInvalidNormSetting,
                        "only integers of 8 or 16 bits can be read as normalised floats");
    if (made.is_filtered && !made.gives_fractions && format.f != cudaChannelFormatKindFloat)
        return __refuse(cudaErrorInvalidFilterSetting,
                        "linear filtering needs floats, or `cudaReadModeNormalizedFloat`");

    for (int axis = 0; axis < 2; axis++) made.address_modes[axis] = how->addressMode[axis];
    for (int channel = 0; channel < 4; channel++) made.border[channel] = how->borderColor[channel];
    *object = (cudaTextureObject_t) new __Texture(made);
    return cudaSuccess;
}

// Kernels that are still queued may need the object, so its few bytes are never freed.
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) { return cudaSuccess; }

// The coordinates are the bits of floats, or an index. The load of the nearest texel is what the
// checks see, and what takes the time.
__device__ const unsigned char *__locate_texel(cudaTextureObject_t texture, unsigned x, unsigned y)
    asm("Device LocateTexel");
__device__ uint4 __sample(cudaTextureObject_t texture, unsigned x, unsigned y, unsigned nearest)
    asm("Device Sample");

template <typename T>
__device__ T __read_texture(cudaTextureObject_t texture, unsigned x, unsigned y) {
    return __Texel<T>::of(__sample(texture, x, y, __ldg(__locate_texel(texture, x, y))));
}

template <typename T> __device__ T tex1Dfetch(cudaTextureObject_t texture, int index) {
    return __read_texture<T>(texture, index, 0);
}

template <typename T> __device__ T tex1D(cudaTextureObject_t texture, float x) {
    return __read_texture<T>(texture, __float_as_uint(x), 0);
}

template <typename T> __device__ T tex2D(cudaTextureObject_t texture, float x, float y) {
    return __read_texture<T>(texture, __float_as_uint(x), __float_as_uint(y));
}

template <typename T>
__device__ void tex1Dfetch(T *result, cudaTextureObject_t texture, int index) {
    *result = tex1Dfetch<T>(texture, index);
}

template <typename T> __device__ void tex1D(T *result, cudaTextureObject_t texture, float x) {
    *result = tex1D<T>(texture, x);
}

template <typename T>
__device__ void tex2D(T *result, cudaTextureObject_t texture, float x, float y) {
    *result = tex2D<T>(texture, x, y);
}
