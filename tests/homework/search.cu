#include <random>

#define SEED 1
const int DEGREE = 2;

__global__ void visit(const int *edges, int *level, int n, int depth, int *changed) {}

// Set level[v] to the fewest edges from vertex 0 to v. It starts as 0 for that one, and else -1.
void search(const int *edges, int *level, int n) {}

int main() {
    const int n = 90;
    std::mt19937 random(SEED);
    int *edges, *level;
    cudaMallocManaged(&edges, n * DEGREE * sizeof(int));
    cudaMallocManaged(&level, n * sizeof(int));
    for (int i = 0; i < n * DEGREE; i++) edges[i] = 1 + random() % (n - 1);
    for (int v = 0; v < n; v++) level[v] = v == 0 ? 0 : -1;
    search(edges, level, n);
    cudaDeviceSynchronize();
}
