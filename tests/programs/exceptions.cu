// Exceptions reach their handlers, and destroy what lies on the way.
#include <cstdio>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

struct Loud {
    int number;
    Loud(int number) : number(number) { printf("+%d ", number); }
    ~Loud() { printf("-%d ", number); }
};
struct CudaError : std::runtime_error {
    cudaError_t code;
    CudaError(cudaError_t code) : std::runtime_error(cudaGetErrorName(code)), code(code) {}
};
struct First { int first = 1; };
struct Second { int second = 2; };
struct Both : First, Second {};

int fail_unless_zero(int number) { if (number) throw number; return 0; }
struct HalfMade {
    Loud made;
    int failed;
    Loud never;
    HalfMade() : made(7), failed(fail_unless_zero(8)), never(9) {}
};
struct CatchesItsOwn {
    ~CatchesItsOwn() { try { throw 'x'; } catch (char) { printf("inner "); } }
};
void check(cudaError_t code) { if (code != cudaSuccess) throw CudaError(code); }
std::string descend(int depth) {
    Loud loud(depth);
    if (depth == 3) check(cudaSetDevice(99));
    return descend(depth + 1) + "!";
}

int main() {
    try {
        puts(descend(1).c_str());
    } catch (const std::logic_error &) {
        puts("wrong handler");
    } catch (const std::exception &error) {
        puts(error.what());
    }
    for (int round = 0;; round++) {
        try {
            if (round == 0) throw 2.5;
            if (round == 1) throw "text";
            if (round == 2) throw Both();
            if (round == 3) continue;
            throw 1L;
        } catch (double number) {
            printf("%g ", number);
        } catch (const char *text) {
            printf("%s ", text);
        } catch (Second &base) {
            printf("%d ", base.second);
        } catch (...) {
            break;
        }
    }
    try { HalfMade object; } catch (int number) { printf("%d\n", number); }
    try {
        try {
            CatchesItsOwn unwound;
            std::function<int(int)> call = fail_unless_zero;
            printf("%d", Loud(4).number + call(5));
        } catch (int &number) {
            number++;
            throw;
        }
    } catch (int number) {
        printf("%d\n", number);
    }
    try { std::vector<int>(2).at(5); } catch (const std::out_of_range &error) { puts(error.what()); }
    try { std::stoi("none"); } catch (const std::invalid_argument &error) { puts(error.what()); }
    try { std::stoi("99999999999"); } catch (const std::out_of_range &error) { puts(error.what()); }
}
