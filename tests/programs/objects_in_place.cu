// An object that points into itself is never moved as bytes, on either side.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

struct Tracked {
    int value;
    Tracked *self;
    __host__ __device__ Tracked(int value = 0) : value(value), self(this) { printf("make%d ", value); }
    __host__ __device__ Tracked(const Tracked &other) : value(other.get()), self(this) { printf("copy%d ", value); }
    __host__ __device__ Tracked(Tracked &&other) noexcept : value(other.get()), self(this) { printf("move%d ", value); }
    __host__ __device__ ~Tracked() { printf("end%d ", get()); }
    __host__ __device__ int get() const { return self == this ? value : -1000; }
    bool operator<(const Tracked &other) const { return value < other.value; }
};
// Its move may throw, so a vector that grows copies it.
struct Careful {
    Careful() {}
    Careful(const Careful &) { printf("copied "); }
    Careful(Careful &&) { printf("moved "); }
};
struct Pair { Tracked first; int between; Tracked second; };

__host__ __device__ Tracked fresh(int value) { return Tracked(value); }
__host__ __device__ int taken(Tracked tracked) { return tracked.get(); }
Tracked named() { Tracked result(2); result.value++; return result; }
Tracked either(bool first) { Tracked a(4), b(5); if (first) return a; return b; }
Tracked passed_on(Tracked tracked) { return tracked; }
auto deduced() { Tracked result(6); return result; }
Pair pair() { return {Tracked(7), 0, rand() ? fresh(8) : Tracked(9)}; }
void late() { static Tracked kept(21); }
void early() { static Tracked kept(20); }
Tracked global(19);

__global__ void on_gpu(int value) {
    Tracked own = fresh(value);
    printf("%d ", taken(own));
    printf("%d ", taken(fresh(value + 1)));
}

int main() {
    { Tracked a = fresh(1), b = named(), c = either(true), d = deduced(); }
    puts("");
    { Tracked (*function)(Tracked) = passed_on; Tracked a = function(fresh(1)); Pair p = pair(); }
    puts("");
    {
        std::vector<Tracked> all;
        for (int i = 0; i < 3; i++) all.emplace_back(i);
        all.push_back(all[0]);
        printf("%d ", &std::max(all[1], all[2]) == &all[2]);
        std::vector<Careful> careful(1);
        careful.push_back(Careful());
    }
    puts("");
    on_gpu<<<1, 1>>>(10);
    cudaDeviceSynchronize();
    puts("");
    early();
    late();
    Tracked never_destroyed(22);
    exit(0);
}
