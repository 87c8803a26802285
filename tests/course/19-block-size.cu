// Right:
#define WARPS 32
#define BLOCK (32 * WARPS)

// Wrong: time / time solution
#define BLOCK 64

// Wrong: invalid-launch
#define BLOCK 2048
