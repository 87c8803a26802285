// Shortest paths, a search of a graph, nearest neighbours, and a search for words.
#include "../ladders/ladder.cuh"
const int N = 1024, NODES = 1 << 17, DEGREE = 6, POINTS = 4096, T = 128;

__global__ void relax(const int *in, int *out, int n, int k) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int through = in[y * n + k] + in[k * n + x];
    if (through < in[y * n + x]) out[y * n + x] = through;
}

__global__ void expand(const int *edges, const int *levels, int *next, int level, int degree) {
    int node = blockIdx.x * T + threadIdx.x;
    if (levels[node] != level) return;
    for (int e = node * degree; e < (node + 1) * degree; e++)
        if (levels[edges[e]] > level) atomicMax(&next[edges[e]], level + 1);
}

struct Point {
    float x, y, z;
    __device__ float apart(const Point &other) const {
        return (x - other.x) * (x - other.x) + (y - other.y) * (y - other.y) + (z - other.z) * (z - other.z);
    }
};

__global__ void closest(const Point *points, int *out, int n) {
    int i = blockIdx.x * T + threadIdx.x, best = -1;
    float least = 1e30f;
    for (int j = 0; j < n; j++) {
        float square = points[i].apart(points[j]);
        if (j != i && square < least) least = square, best = j;
    }
    out[i] = best;
}

__global__ void closest_by_tiles(const Point *points, int *out, int n) {
    __shared__ Point tile[T];
    int i = blockIdx.x * T + threadIdx.x, best = -1;
    Point mine = points[i];
    float least = 1e30f;
    for (int from = 0; from < n; from += T) {
        tile[threadIdx.x] = points[from + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < T; j++) {
            float square = mine.apart(tile[j]);
            if (from + j != i && square < least) least = square, best = from + j;
        }
        __syncthreads();
    }
    out[i] = best;
}

__global__ void find_word(const char *text, const char *word, int *out, int length) {
    int i = blockIdx.x * T + threadIdx.x, matched = 0;
    while (matched < length && text[i + matched] == word[matched]) matched++;
    out[i] = matched;
}

int main() {
    int *far = numbers<int>(N * N, 100), *out = numbers<int>(N * N, 1);
    int *edges = numbers<int>(NODES * DEGREE, NODES), *levels = numbers<int>(NODES, 4);
    Point *points = (Point *)numbers<float>(3 * POINTS, 200);
    char *text = numbers<char>(N * N + 16, 2), *word = numbers<char>(16, 2);
    relax<<<dim3(N / 32, N / 8), dim3(32, 8)>>>(far, out, N, 5); show("relaxed", out, N);
    relax<<<dim3(N / 4, N / 8), dim3(4, 8)>>>(far, out, N, 6); show("small blocks", out, N);
    expand<<<NODES / T, T>>>(edges, levels, out, 1, DEGREE); show("expanded", out, NODES);
    closest<<<POINTS / T, T>>>(points, out, POINTS); show("closest", out, POINTS);
    closest_by_tiles<<<POINTS / T, T>>>(points, out, POINTS); show("tiles", out, POINTS);
    find_word<<<N * N / T, T>>>(text, word, out, 16); show("found", out, N);
}
