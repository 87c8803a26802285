#define BLOCK 512
