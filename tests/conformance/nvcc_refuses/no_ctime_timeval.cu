#include <cstdio>
int main() {
    timeval t;
    gettimeofday(&t, 0); // here
    printf("ok\n");
}
