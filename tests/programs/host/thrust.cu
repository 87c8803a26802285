// nvcc: --extended-lambda
// Thrust's vectors, iterators and algorithms.
#include <cstdio>
#include <iostream>
#include <iterator>
#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/gather.h>
#include <thrust/generate.h>
#include <thrust/host_vector.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/logical.h>
#include <thrust/partition.h>
#include <thrust/random.h>
#include <thrust/remove.h>
#include <thrust/replace.h>
#include <thrust/reverse.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>
#include <thrust/universal_vector.h>
#include <vector>

template <typename Vector> void show(const char *name, const Vector &values) {
    thrust::host_vector<long> copy = values;
    long weighted = 0;
    for (size_t i = 0; i < copy.size(); i++) weighted += (i % 17 + 1) * copy[i];
    std::cout << name << " " << copy.size() << " " << weighted << "\n";
}
struct IsEven { __host__ __device__ bool operator()(int x) { return x % 2 == 0; } };
struct Scaled {
    const float by;
    Scaled(float by) : by(by) {}
    __host__ __device__ float operator()(const float &x, const float &y) const { return by * x + y; }
};
struct AddFirstToLast {
    template <typename Tuple> __host__ __device__ void operator()(Tuple t) { thrust::get<2>(t) = thrust::get<0>(t) + thrust::get<1>(t); }
};
struct Product { __host__ __device__ int operator()(const thrust::tuple<int, int> &t) const { return thrust::get<0>(t) * thrust::get<1>(t); } };
struct Dart {
    __host__ __device__ float operator()(unsigned i) const {
        thrust::default_random_engine engine;
        engine.discard(i);
        return thrust::uniform_real_distribution<float>(-1, 3)(engine);
    }
};
struct Point { float x; int id; };
__global__ void through_pointer(thrust::device_ptr<int> v) { v[threadIdx.x] += v[32 + threadIdx.x]; }

int main() {
    using namespace thrust::placeholders;
    thrust::host_vector<int> h(1500);
    thrust::default_random_engine engine(7);
    thrust::uniform_int_distribution<int> digits(10, 99);
    thrust::generate(h.begin(), h.end(), [&] { return digits(engine); });
    thrust::device_vector<int> v = h, w(v.size()), places(v.size());
    v[0] = 5;
    v[1] += v[0];
    v.push_back(v.front());
    v.pop_back();
    std::cout << v[1] << " " << v.back() << " " << v[2] * 2 << " " << (v == w) << "\n";
    through_pointer<<<1, 32>>>(v.data());
    thrust::copy(v.begin(), v.begin() + 5, std::ostream_iterator<int>(std::cout, " "));
    show("copied", v);

    thrust::transform(v.begin(), v.end(), w.begin(), thrust::negate<int>());
    thrust::transform(v.begin(), v.end(), w.begin(), w.begin(), 3 * _1 + _2);
    thrust::replace_if(w.begin(), w.end(), _1 > 150, 1);
    show("transformed", w);
    thrust::device_vector<float> x(v.begin(), v.end()), y(v.size(), 0.5f);
    thrust::transform(x.begin(), x.end(), y.begin(), y.begin(), Scaled(2));
    printf("%.1f %.1f\n", thrust::reduce(y.begin(), y.end()), thrust::inner_product(x.begin(), x.begin() + 100, y.begin(), 0.0f));
    auto ends = thrust::minmax_element(v.begin(), v.end());
    std::cout << *ends.first << " " << thrust::max_element(v.begin(), v.end()) - v.begin() << " " << thrust::count(v.begin(), v.end(), 42) << " "
              << thrust::find(v.begin(), v.end(), 77) - v.begin() << " " << thrust::any_of(v.begin(), v.end(), IsEven()) << " "
              << thrust::reduce(v.begin(), v.end(), -1, thrust::maximum<int>()) << "\n";

    auto zipped = thrust::make_zip_iterator(thrust::make_tuple(v.begin(), thrust::make_counting_iterator(0), w.begin()));
    thrust::for_each(zipped, zipped + v.size(), AddFirstToLast());
    show("zipped", w);
    auto pairs = thrust::make_zip_iterator(v.begin(), w.begin());
    std::cout << thrust::transform_reduce(pairs, pairs + 100, Product(), 0, thrust::plus<int>()) << "\n";
    thrust::exclusive_scan(v.begin(), v.end(), w.begin(), 9);
    thrust::adjacent_difference(w.begin(), w.begin() + 700, w.begin());
    show("scanned", w);

    thrust::sequence(places.begin(), places.end());
    w = v;
    thrust::stable_sort_by_key(w.begin(), w.end(), places.begin());
    show("order", places);
    thrust::device_vector<int> keys(200), counts(200), bounds(50);
    auto end = thrust::reduce_by_key(w.begin(), w.end(), thrust::make_constant_iterator(1), keys.begin(), counts.begin());
    keys.erase(end.first, keys.end());
    counts.resize(keys.size());
    show("keys", keys);
    show("counts", counts);
    thrust::upper_bound(w.begin(), w.end(), thrust::counting_iterator<int>(0), thrust::counting_iterator<int>(50), bounds.begin());
    show("bounds", bounds);
    thrust::device_vector<int> sums(w.size());
    thrust::exclusive_scan_by_key(w.begin(), w.end(), places.begin(), sums.begin());
    show("by key", sums);
    thrust::scatter(w.begin(), w.end(), places.begin(), sums.begin());
    std::cout << (sums == v) << thrust::is_sorted(w.begin(), w.end()) << thrust::is_sorted(v.begin(), v.end()) << "\n";
    thrust::gather(places.rbegin(), places.rend(), v.begin(), sums.begin());
    show("gathered", sums);
    w.erase(thrust::unique(w.begin(), w.end()), w.end());
    w.resize(thrust::remove_if(w.begin(), w.end(), IsEven()) - w.begin());
    thrust::reverse(w.begin(), w.end());
    show("odd", w);
    thrust::stable_partition(v.begin(), v.end(), IsEven());
    show("parted", v);
    thrust::sort(pairs, pairs + 30);
    show("sorted pairs", v);

    thrust::sort(h.begin(), h.end(), thrust::greater<int>());
    thrust::inclusive_scan(thrust::host, h.begin(), h.end(), h.begin());
    show("on the host", h);
    std::vector<Point> points = {{2.5f, 0}, {-1, 1}, {0.5f, 2}};
    thrust::device_vector<Point> sent(points);
    thrust::sort(sent.begin(), sent.end(), [] __device__(const Point &a, const Point &b) { return a.x < b.x; });
    thrust::copy(sent.begin(), sent.end(), points.begin());
    Point middle = sent[1];
    thrust::universal_vector<float> darts(4);
    thrust::transform(thrust::counting_iterator<unsigned>(1000), thrust::counting_iterator<unsigned>(1004), darts.begin(), Dart());
    printf("%d %d %.6f %.6f\n", points[0].id, middle.id, darts[0], darts[3]);
    int *raw = thrust::raw_pointer_cast(v.data());
    thrust::fill(thrust::device, raw, raw + 10, 3);
    auto squares = thrust::make_transform_iterator(thrust::device_pointer_cast(raw), thrust::square<int>());
    std::cout << thrust::reduce(squares, squares + 12) << " " << squares[0] << "\n";
}
