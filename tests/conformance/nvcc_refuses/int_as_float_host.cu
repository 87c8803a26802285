#include <cstdio>
int main() { printf("%g\n", __int_as_float(0x3f800000)); } // here
