// On x86-64, integers and floats travel in separate registers, so a mismatch takes the next of its own kind.
#include <cstdio>
int main() {
    size_t wide = (7UL << 32) + 3;
    printf("%d %d\n", wide, 42);
    printf("%d %f\n", 1.5, 42);
    printf("%lu %d\n", 9u, 42);
    printf("%f %d %f\n", 1, 2.5, 3.5);
}
