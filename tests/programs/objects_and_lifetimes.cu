// Constructors, copies, moves and destructors run in the same order on both sides.
#include <cstdio>
#include <utility>

#define BOTH __host__ __device__

struct Traced {
    int id;
    BOTH Traced(int id = 0) : id(id) { printf("make %d, ", id); }
    BOTH Traced(const Traced &other) : id(other.id + 100) { printf("copy %d, ", id); }
    BOTH Traced(Traced &&other) : id(other.id + 1000) { printf("move %d, ", id); }
    BOTH Traced &operator=(const Traced &other) { printf("assign %d, ", id = other.id); return *this; }
    BOTH ~Traced() { printf("end %d, ", id); }
};
struct Left { int left = 1; };
struct Right { double right = 2.5; };
struct Both : Left, Right { Traced pair[2]; };

BOTH Traced named(int id) { Traced local(id); local.id++; return local; }
BOTH int peek(const Traced &traced) { return traced.id; }

BOTH void story(int rounds) {
    { Traced a(1), b = a, c = named(2); b = c; Traced d = static_cast<Traced &&>(a); }
    printf("\n");
    for (int i = 0; i < rounds; i++) {
        Traced inner(i);
        if (i == 0) continue;
        if (peek(7) == 7) break;
    }
    printf("\n");
    { const Traced &kept = named(8); int id = rounds > 2 ? named(1).id : named(5).id; printf("ids %d %d, ", kept.id, id); }
    printf("\n");
    Traced *many = new Traced[2];
    many[1].id = 9;
    delete[] many;
    {
        Both both, copy = both, *none = nullptr;
        Right *right = &copy, *nothing = none;
        printf("bases %g %d %d, ", right->right, right == &copy, nothing == nullptr);
    }
    printf("\n");
}

template <typename T> class DeviceArray {
    T *items = nullptr;
    int count;

public:
    explicit DeviceArray(int count) : count(count) { cudaMallocManaged(&items, count * sizeof(T)); }
    DeviceArray(DeviceArray &&other) : items(std::exchange(other.items, nullptr)), count(other.count) {}
    ~DeviceArray() { cudaFree(items); }
    T *data() const;
};
template <typename T> T *DeviceArray<T>::data() const { return items; }

// Lanes leave their scopes at different places.
struct Counted {
    int *total;
    __device__ ~Counted() { *total += 1; }
};
__global__ void leave(int *totals) {
    int *own = totals + threadIdx.x;
    *own = 0;
    Counted outer{own};
    for (int i = 0; i < 4; i++) {
        Counted inner{own};
        if (i == threadIdx.x) return;
        if (i + 4 == threadIdx.x) break;
    }
    *own *= 10;
}

__global__ void tell(int rounds) { story(rounds); }

int main() {
    story(3);
    tell<<<1, 1>>>(3);
    DeviceArray<int> first(8), totals = std::move(first);
    leave<<<1, 8>>>(totals.data());
    cudaDeviceSynchronize();
    for (int i = 0; i < 8; i++) printf("%d ", totals.data()[i]);
    printf("\n");
}
