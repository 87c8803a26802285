#include <cstdio>
int main() { std::cout << "hi" << std::endl; } // here
