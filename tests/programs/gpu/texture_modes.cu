// Textures with each way of addressing, filtering and reading, sampled inside and outside them.
#include <cstdio>
const int W = 5, H = 3, SAMPLES = 14;
__managed__ float out[SAMPLES];

__global__ void plane(cudaTextureObject_t image, float sx, float sy) {
    float t = threadIdx.x;
    out[threadIdx.x] = tex2D<float>(image, (t * 0.83f - 2.9f) * sx, (t * 0.47f - 1.3f) * sy);
}
__global__ void line(cudaTextureObject_t image, float sx) { out[threadIdx.x] = tex1D<float>(image, (threadIdx.x * 0.613f - 1.7f) * sx); }
__global__ void fetch(cudaTextureObject_t data) { out[threadIdx.x] = tex1Dfetch<int2>(data, (int)threadIdx.x - 2).y; }
__global__ void colours(cudaTextureObject_t image) {
    float4 pixel = tex2D<float4>(image, threadIdx.x * 0.37f, 1.2f);
    out[threadIdx.x] = 100 * (pixel.x + 2 * pixel.w);
}
__global__ void bytes(cudaTextureObject_t image) { out[threadIdx.x] = tex2D<uchar4>(image, threadIdx.x * 0.5f, 2).z; }

template <typename Launch> void show(const char *name, cudaResourceDesc resource, cudaTextureDesc how, Launch launch) {
    cudaTextureObject_t texture = 0;
    printf("%s %d%d%d %d:", name, how.addressMode[0], how.filterMode, how.normalizedCoords, cudaCreateTextureObject(&texture, &resource, &how, nullptr));
    launch(texture);
    cudaDeviceSynchronize();
    for (float value : out) printf(" %.2f", value);
    printf("\n");
    cudaDestroyTextureObject(texture);
}

int main() {
    float pixels[H][W];
    uchar4 rgba[H][W];
    for (int i = 0; i < W * H; i++) {
        pixels[i / W][i % W] = (i * i * 7 + 20) % 90;
        rgba[i / W][i % W] = make_uchar4(i * 17, 0, 200 - i, i * i);
    }
    cudaChannelFormatDesc format = cudaCreateChannelDesc(32, 0, 0, 0, cudaChannelFormatKindFloat);
    cudaArray_t image, row;
    cudaMallocArray(&image, &format, W, H);
    cudaMallocArray(&row, &format, W);
    cudaMemcpy2DToArray(image, 0, 0, pixels, sizeof pixels[0], sizeof pixels[0], H, cudaMemcpyHostToDevice);
    cudaMemcpy2DToArray(row, 0, 0, pixels, sizeof pixels[0], sizeof pixels[0], 1, cudaMemcpyHostToDevice);
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    for (int mode = 0; mode < 16; mode++) {
        cudaTextureDesc how = {};
        how.addressMode[0] = how.addressMode[1] = (cudaTextureAddressMode)(mode % 4);
        how.filterMode = (cudaTextureFilterMode)(mode / 4 % 2);
        how.normalizedCoords = mode / 8;
        float sx = mode / 8 ? 1.0f / W : 1, sy = mode / 8 ? 1.0f / H : 1;
        resource.res.array.array = image;
        show("plane", resource, how, [=](cudaTextureObject_t t) { plane<<<1, SAMPLES>>>(t, sx, sy); });
        resource.res.array.array = row;
        show("line", resource, how, [=](cudaTextureObject_t t) { line<<<1, SAMPLES>>>(t, sx); });
    }

    int *numbers;
    cudaMallocManaged(&numbers, 20 * sizeof(int));
    for (int i = 0; i < 20; i++) numbers[i] = i + 100;
    resource = {};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear.devPtr = numbers;
    resource.res.linear.desc = cudaCreateChannelDesc<int2>();
    resource.res.linear.sizeInBytes = 20 * sizeof(int);
    cudaTextureDesc how = {};
    show("fetch", resource, how, [](cudaTextureObject_t t) { fetch<<<1, SAMPLES>>>(t); });

    void *pitched;
    size_t pitch;
    cudaMallocPitch(&pitched, &pitch, sizeof rgba[0], H);
    cudaMemcpy2D(pitched, pitch, rgba, sizeof rgba[0], sizeof rgba[0], H, cudaMemcpyHostToDevice);
    resource = {};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {pitched, cudaCreateChannelDesc<uchar4>(), W, H, pitch};
    show("bytes", resource, how, [](cudaTextureObject_t t) { bytes<<<1, SAMPLES>>>(t); });
    how.filterMode = cudaFilterModeLinear;
    how.readMode = cudaReadModeNormalizedFloat;
    show("colours", resource, how, [](cudaTextureObject_t t) { colours<<<1, SAMPLES>>>(t); });
}
