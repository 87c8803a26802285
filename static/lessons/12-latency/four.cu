// One thread follows four chains that are independent.
__global__ void chase(const int *next, int *end) {
    int t = threadIdx.x;
    int a = t, b = t ^ 1, c = t ^ 2, d = t ^ 3;
    for (int hop = 0; hop < 16; hop++) {
        a = next[a];
        b = next[b];
        c = next[c];
        d = next[d];
    }
    end[t] = a;
    end[t + 32] = b;
    end[t + 64] = c;
    end[t + 96] = d;
}

__managed__ int links[32], ends[128];

int main() {
    for (int i = 0; i < 32; i++)
        links[i] = (i + 1) % 32;
    chase<<<1, 32>>>(links, ends);
    cudaDeviceSynchronize();
}
