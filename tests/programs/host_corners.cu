// Corners of C++ and its library in which an easy answer differs from GCC's.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

const char *kind(char *) { return "mutable"; }
const char *kind(const char *) { return "const"; }
const char *kind(int &) { return "variable"; }
const char *kind(int &&) { return "value"; }
const char *earlier(int) { return "int"; }
struct Early { const char *call() { return earlier(1.5); } };
const char *earlier(double) { return "double"; }

struct Padded { double wide; char narrow; Padded() {} };
struct InPadding : Padded { char more; };
struct LikeC { double wide; char narrow; };
struct AfterPadding : LikeC { char more; };
enum Letter : char { A = 'A' };

unsigned fingerprint(const std::vector<std::pair<int, int>> &all) {
    unsigned hash = 0;
    for (auto &each : all) hash = hash * 31 + each.second;
    return hash;
}

int main() {
    int i = 0, cells[2] = {7, 7};
    cells[i++] = i;
    printf("%d %s %s %s %s %s\n", cells[0], kind("text"), kind(i), kind((int)i), kind(+i), Early().call());
    printf("%zu %zu\n", sizeof(InPadding), sizeof(AfterPadding));

    int low = 1, high = 2;
    const int &least = std::min(low, high);
    low = 5;
    printf("%d %d\n", least, &std::max(low, high) == &low);

    volatile int count = 33;
    volatile float large = 3e9f, negative = -1.5f;
    printf("%d %d %d %u\n", 1 << count, -8 >> count, (int)large, (unsigned)negative);

    std::vector<std::pair<int, int>> sorted;
    for (int index = 0; index < 200; index++) sorted.push_back({rand() % 7, index});
    auto split = sorted, partly = sorted;
    auto by_key = [](auto &a, auto &b) { return a.first < b.first; };
    std::sort(sorted.begin(), sorted.end(), by_key);
    std::nth_element(split.begin(), split.begin() + 70, split.end(), by_key);
    std::partial_sort(partly.begin(), partly.begin() + 90, partly.end(), by_key);
    printf("%u %u %u\n", fingerprint(sorted), fingerprint(split), fingerprint(partly));

    std::vector<int> numbers{1, 2, 3, 4};
    int *storage = numbers.data();
    numbers = {5, 6};
    numbers.assign(3, storage[1] + 1);
    std::string text = "first";
    const char *letters = text.c_str();
    text = "other";
    text += text;
    printf("%d %zu %s %zu\n", storage[2], numbers.capacity(), letters, std::string("a\0b", 3).find('b'));

    std::vector<bool> flags(3);
    for (auto flag : flags) flag = true;
    auto second = flags[1];
    second = false;
    printf("%ld %d\n", (long)std::count(flags.begin(), flags.end(), true), (int)flags[1]);

    char *end;
    long saturated = strtol("99999999999999999999", nullptr, 10);
    strtol(" x", &end, 10);
    float terms[] = {1e8f, 1, -1e8f, 1, 1, 1, 1, 1, 3};
    printf("%ld '%s' %g %d %g\n", saturated, end, std::reduce(terms, terms + 9), ilogb(0.0), logb(7.999999999999999));

    std::ostringstream stream("xyz");
    stream << A;
    std::cout << stream.str() << " " << std::numeric_limits<const float>::lowest() << "\n";
}
