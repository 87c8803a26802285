// The standard library's bodies are checked only when used, so this uses them.
#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <limits>
#include <memory>
#include <numeric>
#include <random>
#include <sstream>
#include <string>
#include <unistd.h>
#include <vector>

using namespace std;

#define ALL(range) begin(range), end(range)

template <typename Range> void show(const Range &range) {
    for (const auto &item : range) cout << item << ' ';
    cout << '\n';
}
void say() { cout << endl; }
template <typename T, typename... Rest> void say(const T &first, const Rest &...rest) {
    cout << first << ' ';
    say(rest...);
}

void algorithms() {
    int a[] = {3, 1, 3, 0}, next = 0;
    auto is_odd = [](int x) { return x % 2 == 1; };
    auto [least, most] = minmax_element(ALL(a));
    say(least - a, most - a, max_element(ALL(a)) - a, min({3, 1}), clamp(5, 1, 3), gcd(12, 18), lcm(4, 6));
    vector<int> v(6), w, merged(10);
    iota(ALL(v), 1);
    for_each(ALL(v), [](int &x) { x *= 3; });
    generate_n(fill_n(a, 1, 7), 2, [&] { return next++; });
    copy_if(ALL(v), copy_n(a, 4, back_inserter(w)), is_odd);
    w.erase(remove(ALL(w), 1), w.end());
    sort(w.rbegin(), w.rend());
    w.erase(unique(ALL(w)), w.end());
    rotate(w.begin(), w.begin() + 1, w.end());
    replace(ALL(w), 9, -9);
    show(w);
    transform(ALL(a), v.begin(), a, plus<int>());
    stable_sort(ALL(a));
    merge(ALL(a), ALL(v), merged.begin());
    show(merged);
    say(*find(ALL(v), 9), count(ALL(merged), 3), all_of(ALL(v), is_odd), any_of(ALL(v), is_odd), equal(ALL(a), ALL(v)));
    say(*lower_bound(ALL(v), 7), *upper_bound(ALL(v), 9), binary_search(ALL(v), 8), is_sorted(ALL(v), greater<>()));
    say(accumulate(ALL(a), 0.5), reduce(ALL(a)), inner_product(ALL(a), a, 0), transform_reduce(ALL(a), 0, plus<>(), is_odd));
    exclusive_scan(ALL(a), a, 1);
    partial_sum(ALL(a), ostream_iterator<int>(cout, ","));
    say();
}

template <typename T> void containers(T a, T b) {
    vector<T> v = {b, a, b}, two(2, a), copy(ALL(two));
    v.push_back(v[0]);
    v.emplace_back(v[1]);
    v.insert(v.begin() + 1, 2, b);
    v.insert(v.end(), ALL(two));
    v.erase(v.begin(), v.begin() + 2);
    v.resize(9);
    sort(ALL(v));
    show(v);
    v.assign(2, a);
    v.shrink_to_fit();
    array<T, 2> pair = {a, b};
    auto [first, second] = pair;
    say(v == copy, v.capacity(), v.at(1), second, vector<T>{a}.size());
}

struct Owner {
    vector<string> names = {"x", "y"};
};
struct Point {
    int x, y;
    Point(int x, int y) : x(x), y(y) {}
};

void text() {
    string word = "hello", line = word + ' ' + string(2, 'x');
    line[0] = 'H';
    line.insert(1, "-").erase(3, 1).replace(0, 1, "J") += to_string(1.5f);
    say(line, line.substr(2, 3), line.find("xx"), line.rfind('x'), line.find_first_of("ol"), line.find_last_of("?") == string::npos);
    say(line.back(), word < line, stoi("-12"), stod("2e3"));
    for (const string &name : Owner().names) cout << name;
    ostringstream out;
    out << setw(6) << 1.5 << left << setw(3) << "a" << hex << showbase << 255 << dec << boolalpha << true << (int *)nullptr;
    out << fixed << setprecision(2) << ' ' << 3.14159f << scientific << ' ' << 1e-5 << right << setfill('0') << setw(4) << 7;
    say(out.str());
    int next = 0;
    auto take = [&] { return next++; };
    Point point{take(), take()};
    say(point.x, point.y, numeric_limits<short>::min(), numeric_limits<float>::epsilon(), numeric_limits<int>::digits10);
}

template <typename Engine> void numbers(Engine engine) {
    vector<int> order = {0, 1, 2, 3, 4};
    shuffle(ALL(order), engine);
    show(order);
    cout << uniform_int_distribution<int>(1, 600)(engine) << ' ' << uniform_real_distribution<float>(-1, 1)(engine) << ' '
         << normal_distribution<double>(5, 2)(engine) << ' ' << bernoulli_distribution(0.5)(engine) << '\n';
}

void owners() {
    vector<unique_ptr<int>> unique;
    for (int value : {2, 1}) unique.push_back(make_unique<int>(value));
    sort(ALL(unique), [](auto &a, auto &b) { return *a < *b; });
    shared_ptr<int> shared(new int(4), [](int *value) { say("deleted", *value); delete value; }), other = shared;
    function<int(int)> factorial = [&](int n) { return n < 2 ? 1 : n * factorial(n - 1); };
    say(*unique[0], shared.use_count(), factorial(5), make_shared<Point>(1, 2)->y, make_unique<float[]>(2)[1]);
    chrono::milliseconds time = chrono::seconds(2) + chrono::milliseconds(500);
    say(chrono::duration_cast<chrono::seconds>(time).count(), chrono::duration<double>(time / 2).count());
}

void options() {
    const char *arguments[] = {"program", "-vn3", "-s", "big", "rest"};
    for (int letter; (letter = getopt(5, (char **)arguments, "vn:s:")) != -1;) say(char(letter), letter == 'v' ? "" : optarg);
    say(optind);
}

int main() {
    algorithms();
    containers(1.5f, 2.f);
    containers<string>("a", "bc");
    text();
    numbers(mt19937(42));
    numbers(default_random_engine());
    owners();
    options();
}
