#include <cstdio>
__global__ void k(int n) {
    if (n) goto end; // here
    int x = 1;
    printf("%d\n", x);
end:
    printf("end\n");
}
int main() {
    k<<<1, 1>>>(1);
    cudaDeviceSynchronize();
}
