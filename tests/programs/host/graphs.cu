// Graphs by capture and node by node, and what a capture forbids.
#include <cstdio>

struct Table { int values[80]; };
__global__ void add(int *v, int by) { v[threadIdx.x] += by; }
__global__ void look_up(int *v, Table table) { v[threadIdx.x] += table.values[threadIdx.x]; }
__global__ void join(int *sum, const int *a, const int *b) { sum[threadIdx.x] = 100 * a[threadIdx.x] + b[threadIdx.x]; }
void announce(void *result) { printf("host function sees %d\n", ((int *)result)[3]); }

int main() {
    int *a, *b, *sum, *result;
    for (int **array : {&a, &b, &sum}) cudaMalloc(array, 128);
    cudaMallocHost(&result, 128);
    cudaMemset(b, 0, 128);
    cudaStream_t first, second;
    cudaEvent_t forked, joined;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaEventCreate(&forked);
    cudaEventCreate(&joined);
    Table table = {{0, 1, 2, 3}};

    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamCaptureStatus status;
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    cudaMemsetAsync(a, 0, 128, first);
    cudaEventRecord(forked, first);
    cudaStreamWaitEvent(second, forked);
    cudaStreamIsCapturing(second, &status);
    look_up<<<1, 32, 0, first>>>(a, table);
    add<<<1, 32, 0, second>>>(b, 5);
    cudaEventRecord(joined, second);
    cudaStreamWaitEvent(first, joined);
    join<<<1, 32, 0, first>>>(sum, a, b);
    cudaMemcpyAsync(result, sum, 128, cudaMemcpyDeviceToHost, first);
    cudaLaunchHostFunc(first, announce, result);
    cudaStreamEndCapture(first, &graph);
    table.values[3] = 9;
    size_t nodes = 0;
    cudaGraphGetNodes(graph, NULL, &nodes);
    printf("%d, %zu nodes\n", status, nodes);
    cudaGraphInstantiate(&ready, graph, NULL, NULL, 0);
    cudaGraphDestroy(graph);
    for (int i = 0; i < 3; i++) cudaGraphLaunch(ready, i == 1 ? second : first);
    cudaDeviceSynchronize();
    cudaGraphExecDestroy(ready);

    cudaGraphNode_t fill, launch, copy;
    cudaGraphCreate(&graph, 0);
    cudaMemsetParams ones = {a, 0, 1, 4, 32, 1};
    cudaGraphAddMemsetNode(&fill, graph, NULL, 0, &ones);
    int by = 10;
    void *arguments[] = {&a, &by};
    cudaKernelNodeParams kernel = {(void *)add, dim3(1), dim3(32), 0, arguments, NULL};
    cudaGraphAddKernelNode(&launch, graph, &fill, 1, &kernel);
    cudaGraphAddMemcpyNode1D(&copy, graph, &launch, 1, result, a, 128, cudaMemcpyDeviceToHost);
    cudaGraphInstantiate(&ready, graph);
    for (by = 20; by <= 30; by += 10) {
        cudaGraphLaunch(ready, 0);
        cudaDeviceSynchronize();
        printf("%d\n", result[31]);
        cudaGraphExecKernelNodeSetParams(ready, launch, &kernel);
    }
    printf("%s\n", cudaGetErrorName(cudaGetLastError()));
}
