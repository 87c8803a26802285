#include <cstdio>
struct float3 { // here
    float x, y, z;
};
int main() {
    float3 v = {1, 2, 3};
    printf("%g\n", v.y);
}
