// CUDA's graphs. The simulator records single operations in place of doing them, and replays them.

enum cudaStreamCaptureMode {
    cudaStreamCaptureModeGlobal,
    cudaStreamCaptureModeThreadLocal,
    cudaStreamCaptureModeRelaxed
};

enum cudaStreamCaptureStatus {
    cudaStreamCaptureStatusNone,
    cudaStreamCaptureStatusActive,
    cudaStreamCaptureStatusInvalidated
};

cudaError_t __begin_capture(cudaStream_t stream) asm("Capture Begin");
cudaError_t __end_capture(cudaStream_t stream) asm("Capture End");
cudaStreamCaptureStatus __capture_state(cudaStream_t stream) asm("Capture State");

// Operations are numbered in the order in which they were recorded.
int __operation_count() asm("Capture Count");
cudaStream_t __origin_of(int operation) asm("Capture Origin");
int __predecessor(int operation, int which) asm("Capture Predecessor");
cudaError_t __record_host_function(cudaStream_t stream) asm("Capture HostFunction");
void __set_replaying(bool is_replaying) asm("Capture SetReplaying");
cudaError_t __replay(int operation, cudaStream_t stream) asm("Capture Replay");

template <typename T> struct __List {
    T *items;
    int count;

    void add(const T &item) {
        if ((count & (count - 1)) == 0)
            items = (T *)realloc(items, (count ? 2 * count : 1) * sizeof(T));
        items[count++] = item;
    }

    T *begin() const { return items; }
    T *end() const { return items + count; }
};

// A node does a recorded operation, calls a function of the host, or does nothing.
struct __NodeWork {
    int operation = -1;
    cudaHostFn_t function;
    void *data;
};

typedef struct CUgraphNode_st {
    __NodeWork work;
    int index;
    __List<int> after;
} *cudaGraphNode_t;

typedef struct CUgraph_st { __List<cudaGraphNode_t> nodes; } *cudaGraph_t;

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
    *graph = new CUgraph_st{};
    return __status();
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    if (!graph) return __require(false, "its graph is NULL");
    for (cudaGraphNode_t node : graph->nodes) {
        free(node->after.items);
        delete node;
    }
    free(graph->nodes.items);
    delete graph;
    return __status();
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    for (size_t i = 0; nodes && i < *count; i++)
        nodes[i] = i < graph->nodes.count ? graph->nodes.items[i] : NULL;
    if (!nodes || *count > graph->nodes.count) *count = graph->nodes.count;
    return __status();
}

cudaGraphNode_t __add_node(cudaGraph_t graph, __NodeWork work, const cudaGraphNode_t *after,
                           size_t count) {
    cudaGraphNode_t node = new CUgraphNode_st{work, graph->nodes.count};
    for (size_t i = 0; i < count; i++) node->after.add(after[i]->index);
    graph->nodes.add(node);
    return node;
}

cudaError_t cudaGraphClone(cudaGraph_t *copy, cudaGraph_t graph) {
    *copy = new CUgraph_st{};
    for (cudaGraphNode_t node : graph->nodes) {
        cudaGraphNode_t twin = __add_node(*copy, node->work, NULL, 0);
        for (int before : node->after) twin->after.add(before);
    }
    return __status();
}

// Making a graph by capture.

struct __OpenCapture {
    cudaStream_t stream;
    int first_operation;
};

__List<__OpenCapture> __open_captures;
__List<__NodeWork> __captured_functions;

cudaError_t cudaStreamBeginCapture(cudaStream_t stream,
                                   cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
    if (cudaError_t error = __begin_capture(stream)) return error;
    __open_captures.add({stream, __operation_count()});
    __capture_host_function = [](cudaStream_t stream, cudaHostFn_t function, void *data) {
        if (__capture_state(stream) == cudaStreamCaptureStatusNone) return false;
        if (!__record_host_function(stream))
            __captured_functions.add({__operation_count() - 1, function, data});
        return true;
    };
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status) {
    *status = __capture_state(stream);
    return __status();
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    *graph = NULL;
    if (cudaError_t error = __end_capture(stream)) return error;
    __OpenCapture *capture = __open_captures.end() - 1;
    while (capture->stream != stream) capture--;
    int first = capture->first_operation, count = __operation_count() - first;
    *capture = __open_captures.items[--__open_captures.count];

    *graph = new CUgraph_st{};
    cudaGraphNode_t *nodes = (cudaGraphNode_t *)calloc(count + 1, sizeof(cudaGraphNode_t));
    for (int i = 0; i < count; i++) {
        if (__origin_of(first + i) != stream) continue;
        nodes[i] = __add_node(*graph, {first + i}, NULL, 0);
        for (int which = 0, before; (before = __predecessor(first + i, which)) >= 0; which++)
            if (before >= first && nodes[before - first])
                nodes[i]->after.add(nodes[before - first]->index);
    }
    for (__NodeWork call : __captured_functions)
        if (call.operation >= first && nodes[call.operation - first])
            nodes[call.operation - first]->work = call;
    free(nodes);
    return cudaSuccess;
}

// Making a graph node by node. Each node is recorded in a stream of its own.

struct cudaKernelNodeParams {
    void *func;
    dim3 gridDim, blockDim;
    unsigned sharedMemBytes;
    void **kernelParams, **extra;
};

struct cudaMemsetParams {
    void *dst;
    size_t pitch;
    unsigned value, elementSize;
    size_t width, height;
};

struct cudaHostNodeParams {
    cudaHostFn_t fn;
    void *userData;
};

template <typename Call> cudaError_t __record(__NodeWork *work, Call call) {
    cudaStream_t stream;
    if (cudaError_t error = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)) return error;
    int operation = __operation_count();
    __begin_capture(stream);
    cudaError_t error = call(stream);
    __end_capture(stream);
    cudaStreamDestroy(stream);
    if (!error) *work = {operation};
    return error;
}

template <typename Call>
cudaError_t __add_recorded(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,
                           size_t count, Call call) {
    __NodeWork work = {};
    if (cudaError_t error = __record(&work, call)) return error;
    *node = __add_node(graph, work, after, count);
    return cudaSuccess;
}

auto __launch_of(const cudaKernelNodeParams *launch) {
    return [=](cudaStream_t stream) {
        return cudaLaunchKernel(launch->func, launch->gridDim, launch->blockDim,
                                launch->kernelParams, launch->sharedMemBytes, stream);
    };
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *after, size_t count,
                                   const cudaKernelNodeParams *launch) {
    return __add_recorded(node, graph, after, count, __launch_of(launch));
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams *launch) {
    return __record(&node->work, __launch_of(launch));
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *after, size_t count, void *to,
                                     const void *from, size_t bytes, cudaMemcpyKind kind) {
    return __add_recorded(node, graph, after, count, [=](cudaStream_t stream) {
        return cudaMemcpyAsync(to, from, bytes, kind, stream);
    });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *after, size_t count,
                                   const cudaMemcpy3DParms *copy) {
    cudaError_t error = __require(copy->extent.depth > 0, "its extent has no depth");
    // Each slice gets a node of its own, which comes after that of the slice before.
    for (size_t z = 0; z < copy->extent.depth && !error; z++) {
        cudaMemcpy3DParms slice = *copy;
        slice.srcPos.z += z;
        slice.dstPos.z += z;
        slice.extent.depth = 1;
        error =
            __add_recorded(node, graph, z ? node : after, z ? 1 : count,
                           [&](cudaStream_t stream) { return cudaMemcpy3DAsync(&slice, stream); });
    }
    return error;
}

namespace cudaGraph {
template <typename T> __global__ void __memset(cudaMemsetParams fill) {
    size_t x = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    for (size_t y = 0; x < fill.width && y < fill.height; y++)
        ((T *)((char *)fill.dst + y * fill.pitch))[x] = fill.value;
}
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *after, size_t count,
                                   const cudaMemsetParams *fill) {
    return __add_recorded(node, graph, after, count, [=](cudaStream_t stream) {
        size_t bytes = fill->width * fill->elementSize, blocks = (fill->width + 255) / 256;
        if (fill->elementSize == 1 || fill->value == 0)
            return cudaMemset2DAsync(fill->dst, fill->height > 1 ? fill->pitch : bytes, fill->value,
                                     bytes, fill->height, stream);
        if (fill->elementSize == 2) cudaGraph::__memset<short><<<blocks, 256, 0, stream>>>(*fill);
        else cudaGraph::__memset<int><<<blocks, 256, 0, stream>>>(*fill);
        return __status();
    });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                 const cudaGraphNode_t *after, size_t count,
                                 const cudaHostNodeParams *call) {
    *node = __add_node(graph, {-1, call->fn, call->userData}, after, count);
    return __status();
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                  const cudaGraphNode_t *after, size_t count) {
    *node = __add_node(graph, {}, after, count);
    return __status();
}

// The child's nodes are copied in, between two empty ones.
cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                       const cudaGraphNode_t *after, size_t count,
                                       cudaGraph_t child) {
    cudaGraphNode_t entry = __add_node(graph, {}, after, count);
    for (cudaGraphNode_t own : child->nodes) {
        cudaGraphNode_t twin = __add_node(graph, own->work, &entry, own->after.count == 0);
        for (int before : own->after) twin->after.add(entry->index + 1 + before);
    }
    *node = __add_node(graph, {}, graph->nodes.items + entry->index, child->nodes.count + 1);
    return __status();
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, const void *edges, size_t count) {
    for (size_t i = 0; i < count; i++) to[i]->after.add(from[i]->index);
    return __status();
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, size_t count) {
    return cudaGraphAddDependencies(graph, from, to, NULL, count);
}

// Running a graph. Its first chain of nodes runs in the stream of the launch, and each other chain
// in one of its own, so that branches overlap, and race if they should not.

struct __Step {
    cudaStream_t stream;
    cudaEvent_t done;
    bool is_placed, is_continued, starts_chain;
};

typedef struct CUgraphExec_st {
    cudaGraph_t graph;
    __Step *steps;
    __List<int> order;
    cudaEvent_t started, ended;
} *cudaGraphExec_t;

void __make_event(cudaEvent_t *event) {
    if (!*event) cudaEventCreateWithFlags(event, cudaEventDisableTiming);
}

// Puts a node at the end of a chain. It fails if a node that must come first has no place yet.
bool __place(cudaGraphExec_t ready, cudaGraphNode_t node) {
    __Step *steps = ready->steps, *step = steps + node->index, *continued = NULL;
    for (int before : node->after) {
        if (!steps[before].is_placed) return false;
        if (!continued && !steps[before].is_continued) continued = steps + before;
    }
    if (continued) {
        continued->is_continued = true;
        step->stream = continued->stream;
    } else if (ready->order.count > 0) {
        step->starts_chain = true;
        cudaStreamCreateWithFlags(&step->stream, cudaStreamNonBlocking);
    }
    for (int before : node->after)
        if (steps[before].stream != step->stream) __make_event(&steps[before].done);
    ready->order.add(node->index);
    return step->is_placed = true;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *result, cudaGraph_t graph,
                                 unsigned long long flags = 0) {
    if (!graph) return __require(false, "its graph is NULL");
    cudaGraphExec_t ready = new CUgraphExec_st{};
    cudaGraphClone(&ready->graph, graph);
    ready->steps = (__Step *)calloc(graph->nodes.count + 1, sizeof(__Step));
    while (ready->order.count < graph->nodes.count) {
        bool has_placed = false;
        for (cudaGraphNode_t node : graph->nodes)
            has_placed |= !ready->steps[node->index].is_placed && __place(ready, node);
        if (!has_placed) return __require(false, "the graph has a cycle");
    }
    for (int index : ready->order) {
        __Step &step = ready->steps[index];
        if (step.starts_chain) __make_event(&ready->started);
        if (step.stream && !step.is_continued) __make_event(&step.done);
    }
    __make_event(&ready->ended);
    *result = ready;
    return __status();
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *result, cudaGraph_t graph,
                                 cudaGraphNode_t *failed, char *log, size_t logBytes) {
    return cudaGraphInstantiate(result, graph);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *result, cudaGraph_t graph,
                                          unsigned long long flags = 0) {
    return cudaGraphInstantiate(result, graph);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t ready, cudaStream_t stream) { return __status(); }

cudaError_t __run_node(cudaGraphExec_t ready, cudaGraphNode_t node, cudaStream_t launched_in) {
    __Step &step = ready->steps[node->index];
    cudaStream_t stream = step.stream ? step.stream : launched_in;
    cudaError_t error = cudaSuccess;
    if (step.starts_chain) cudaStreamWaitEvent(stream, ready->started);
    for (int before : node->after)
        if (ready->steps[before].stream != step.stream)
            cudaStreamWaitEvent(stream, ready->steps[before].done);
    if (node->work.function)
        error = cudaLaunchHostFunc(stream, node->work.function, node->work.data);
    else if (node->work.operation >= 0) error = __replay(node->work.operation, stream);
    if (step.done) cudaEventRecord(step.done, stream);
    return error;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream) {
    if (!ready) return __require(false, "its graph is NULL");
    // The whole graph costs the host about as much as one launch.
    __nanoseconds(3000);
    __set_replaying(true);
    // A launch of a graph comes after the last one of it, in whatever stream.
    cudaError_t error = cudaStreamWaitEvent(stream, ready->ended);
    if (ready->started) cudaEventRecord(ready->started, stream);
    for (int index : ready->order)
        if (!error) error = __run_node(ready, ready->graph->nodes.items[index], stream);
    for (int index : ready->order)
        if (ready->steps[index].stream && !ready->steps[index].is_continued)
            cudaStreamWaitEvent(stream, ready->steps[index].done);
    cudaEventRecord(ready->ended, stream);
    __set_replaying(false);
    return error;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready) {
    if (!ready) return __require(false, "its graph is NULL");
    for (int index : ready->order) {
        if (ready->steps[index].done) cudaEventDestroy(ready->steps[index].done);
        if (ready->steps[index].starts_chain) cudaStreamDestroy(ready->steps[index].stream);
    }
    if (ready->started) cudaEventDestroy(ready->started);
    cudaEventDestroy(ready->ended);
    cudaGraphDestroy(ready->graph);
    free(ready->steps);
    free(ready->order.items);
    delete ready;
    return __status();
}

// Changing a graph that is ready to run.

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t ready, cudaGraphNode_t node,
                                             const cudaKernelNodeParams *launch) {
    return cudaGraphKernelNodeSetParams(ready->graph->nodes.items[node->index], launch);
}

enum cudaGraphExecUpdateResult {
    cudaGraphExecUpdateSuccess,
    cudaGraphExecUpdateError,
    cudaGraphExecUpdateErrorTopologyChanged
};

struct cudaGraphExecUpdateResultInfo {
    cudaGraphExecUpdateResult result;
    cudaGraphNode_t errorNode, errorFromNode;
};

bool __has_same_shape(cudaGraph_t a, cudaGraph_t b) {
    if (a->nodes.count != b->nodes.count) return false;
    for (cudaGraphNode_t node : a->nodes) {
        __List<int> other = b->nodes.items[node->index]->after;
        if (node->after.count != other.count ||
            memcmp(node->after.items, other.items, other.count * sizeof(int)))
            return false;
    }
    return true;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t ready, cudaGraph_t graph, cudaGraphNode_t *failed,
                                cudaGraphExecUpdateResult *result) {
    bool fits = __has_same_shape(ready->graph, graph);
    *result = fits ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged;
    if (!fits) return cudaErrorGraphExecUpdateFailure;
    for (cudaGraphNode_t node : graph->nodes)
        ready->graph->nodes.items[node->index]->work = node->work;
    return __status();
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t ready, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *info) {
    *info = {};
    return cudaGraphExecUpdate(ready, graph, &info->errorNode, &info->result);
}
