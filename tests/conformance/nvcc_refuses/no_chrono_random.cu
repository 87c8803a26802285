#include <cstdio>
int main() {
    std::mt19937 g(1); // here
    printf("%u\n", (unsigned)g());
}
