// expect h100: clean
#include <cstdio>
#include <cstddef>
int main() {
    printf("%3$s %1$*2$d|%4$.*2$f\n", 7, 4, "x", 1.5);
    printf("%#o %#.0o %#5.3o %#x %#.0f %#g %#.0a %012a %-+8.2e|\n", 0, 0, 8, 0, 2.0, 1e10, 1.0, 1.5, 1234.5);
    printf("%zu %zd %td %jd %hhd %hhu %lld %5%|\n", sizeof(int), (long)-1, (ptrdiff_t)2, 3L, 200, 300, -4LL);
    printf("%05s|%-3c|%.0d|%+.0d|% 05d|%*d|%.*s|\n", "a", 'b', 0, 0, 42, -4, 1, -1, "all");
    char small[4];
    int length = snprintf(small, sizeof small, "%d%s", 12, "345");
    printf("%d %s %d\n", length, small, snprintf(nullptr, 0, "%g", 1e-5));
}
