// nvcc: -lcurand
// cuRAND's generators in kernels, and its calls on the host.
#include <cstdio>
#include <curand.h>
#include <curand_kernel.h>

template <typename State> __global__ void draw(unsigned long long seed, unsigned long long subsequence, unsigned long long offset) {
    State state;
    curand_init(seed, subsequence, offset, &state);
    printf("%u ", curand(&state));
    printf("%.9g ", curand_uniform(&state));
    printf("%.17g ", curand_uniform_double(&state));
    for (int i = 0; i < 3; i++) printf("%.3f ", curand_normal(&state));
    skipahead(5000, &state);
    printf("%u ", curand(&state));
    printf("%.9f\n", curand_normal_double(&state));
}

int main() {
    for (unsigned long long subsequence : {0ull, 77ull, 1048575ull, 0x123456789abull}) {
        draw<curandState><<<1, 1>>>(0xfeedfacecafeull, subsequence, subsequence * 3);
        draw<curandStatePhilox4_32_10_t><<<1, 1>>>(0xfeedfacecafeull, subsequence, subsequence * 3);
    }
    cudaDeviceSynchronize();

    float *singles;
    double *doubles;
    cudaMallocManaged(&singles, 9000 * sizeof(float));
    cudaMallocManaged(&doubles, 10 * sizeof(double));
    curandGenerator_t generator;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandSetPseudoRandomGeneratorSeed(generator, 42);
    curandSetGeneratorOffset(generator, 4100);
    curandGenerateUniform(generator, singles, 9000);
    curandGenerateUniformDouble(generator, doubles, 10);
    cudaDeviceSynchronize();
    printf("%.9g %.9g %.9g %.17g\n", singles[0], singles[4095], singles[8999], doubles[9]);
    printf("%d\n", curandGenerateNormal(generator, singles, 7, 0, 1));
    curandGenerateNormal(generator, singles, 9000, 5, 2);
    curandGenerateNormalDouble(generator, doubles, 10, -1, 0.5);
    cudaDeviceSynchronize();
    printf("%.3f %.3f %.9f\n", singles[0], singles[8999], doubles[3]);
    curandDestroyGenerator(generator);
}
