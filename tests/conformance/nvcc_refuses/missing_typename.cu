#include <cstdio>
template <typename T> struct A {
    typedef T type;
};
template <typename T> T f() {
    A<T>::type x = 1; // here
    return x;
}
int main() { printf("%d\n", f<int>()); }
