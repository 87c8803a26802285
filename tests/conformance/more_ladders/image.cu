// Filters over a 1,024 x 1,024 image of bytes, and a step of heat flow.
#include "../ladders/ladder.cuh"
const int N = 1024;
typedef unsigned char byte;
#define XY int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y

__global__ void grey(const byte *rgb, byte *out, int w, int h) {
    XY;
    if (x < w && y < h) {
        int at = y * w + x;
        out[at] = (54 * rgb[3 * at] + 183 * rgb[3 * at + 1] + 19 * rgb[3 * at + 2]) / 256;
    }
}

__global__ void blur(const byte *in, byte *out, int w, int h) {
    XY;
    int sum = 0, count = 0;
    for (int j = -2; j <= 2; j++)
        for (int i = -2; i <= 2; i++)
            if (x + i > -1 && x + i < w && y + j > -1 && y + j < h) sum += in[(y + j) * w + x + i], count++;
    out[y * w + x] = sum / count;
}

__global__ void blur_clamped(const byte *in, byte *out, int w, int h, int r) {
    XY;
    int sum = 0;
    for (int j = -r; j <= r; j++)
        for (int i = -r; i <= r; i++) sum += in[min(max(y + j, 0), h - 1) * w + min(max(x + i, 0), w - 1)];
    out[y * w + x] = sum / ((2 * r + 1) * (2 * r + 1));
}

__global__ void median(const byte *in, byte *out, int w, int h) {
    XY;
    if (x == 0 || y == 0 || x == w - 1 || y == h - 1) return;
    int v[9];
    for (int i = 0; i < 9; i++) v[i] = in[(y + i / 3 - 1) * w + x + i % 3 - 1];
    for (int i = 0; i < 5; i++)
        for (int j = i + 1; j < 9; j++)
            if (v[j] < v[i]) { int kept = v[i]; v[i] = v[j]; v[j] = kept; }
    out[y * w + x] = v[4];
}

__global__ void median_by_insertion(const byte *in, byte *out, int w, int h) {
    XY;
    if (x == 0 || y == 0 || x == w - 1 || y == h - 1) return;
    int v[9];
    for (int i = 0; i < 9; i++) {
        int next = in[(y + i / 3 - 1) * w + x + i % 3 - 1], j = i;
        for (; j > 0 && v[j - 1] > next; j--) v[j] = v[j - 1];
        v[j] = next;
    }
    out[y * w + x] = v[4];
}

__global__ void heat(const double *in, double *out, int n) {
    XY;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[y * n + x] = (in[y * n + x - 1] + in[y * n + x + 1] + in[(y - 1) * n + x] + in[(y + 1) * n + x]) / 4;
}

int main() {
    byte *in = numbers<byte>(3 * N * N, 256), *out = numbers<byte>(N * N, 1);
    double *hot = numbers<double>(N * N, 100), *next = numbers<double>(N * N, 1);
    dim3 grid(N / 16, N / 16), block(16, 16);
    grey<<<grid, block>>>(in, out, N, N); show("grey", out, N * N);
    blur<<<grid, block>>>(in, out, N, N); show("blur", out, N * N);
    blur_clamped<<<grid, block>>>(in, out, N, N, 2); show("clamped", out, N * N);
    median<<<grid, block>>>(in, out, N, N); show("median", out, N * N);
    median_by_insertion<<<dim3(N / 16, N / 64), block>>>(in, out, N, N); show("insertion", out, N * N);
    heat<<<grid, block>>>(hot, next, N); show("heat", next, N * N);
    heat<<<dim3(N, N / 256), dim3(1, 256)>>>(hot, next, N); show("heat by columns", next, N * N);
}
