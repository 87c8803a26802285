// Nested aggregates: brace elision, anonymous unions, alignment, enum bases and copies by value.
#include <stdio.h>
#include <stddef.h>
#include <string.h>
enum Level : unsigned char { LOW = 1, MID = LOW << 3, HIGH };
enum Mode { Off = -1, On };
typedef struct __align__(16) { char tag; short pair[2]; } Cell;
struct Shape {
    Level level;
    union { float radius; unsigned bits; unsigned char bytes[4]; };
    struct { int x, y; } corner[2];
    double weight;
    char name[6];
};
struct Node { int value; const Node *next; };
__device__ Shape shapes[] = {{MID, {1.0f}, 1, 2, 3, 4, 2.5, "disc"}, {HIGH}};
__constant__ int ragged[][3] = {{1}, {2, 3}, 4, 5, 6};
__device__ Shape moved(Shape s, int by) {
    s.corner[1].y += by;
    return s;
}
__global__ void kernel(Shape given, Mode mode) {
    Shape a, b;
    a = b = moved(shapes[0], 10);
    printf("%d %x %d %d %s\n", a.level, a.bits, a.bytes[3], b.corner[1].y, shapes[0].name);
    printf("%d %d %g\n", moved(given, 1).corner[1].y, (mode == On ? a : shapes[1]).level, shapes[1].weight);
    printf("%d %d %d\n", ragged[0][2], ragged[2][1], (int)(sizeof ragged / sizeof *ragged));
    Node tail = {2, nullptr}, head{1, &tail};
    for (const Node *n = &head; n; n = n->next) printf("%d ", n->value);
    a.corner[0] = {a.corner[0].y, a.corner[0].x};
    printf("%d %d\n", a.corner[0].x, a.corner[0].y);
}
int main() {
    printf("%zu %zu %zu %zu\n", sizeof(Cell), alignof(Cell), sizeof(Shape), offsetof(Shape, corner[1].y));
    Shape given;
    memset(&given, 0, sizeof given);
    kernel<<<1, 1>>>(given, Off);
    cudaDeviceSynchronize();
}
