#include <cstdio>
int main() {
    std::vector<int> v(3); // here
    printf("%zu\n", v.size());
}
