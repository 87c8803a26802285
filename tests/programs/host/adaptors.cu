// Queues, stacks, bit sets and the rarer algorithms. The answer is GCC's.
#include <algorithm>
#include <bitset>
#include <cstdlib>
#include <iostream>
#include <queue>
#include <stack>
#include <string>
#include <vector>

struct Job {
    int urgency, id;
    bool operator<(const Job &other) const { return urgency < other.urgency; }
};

int main() {
    std::vector<int> numbers = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    std::random_shuffle(numbers.begin(), numbers.end());
    std::cout << std::partition(numbers.begin(), numbers.end(), [](int n) { return n % 3; }) - numbers.begin() << "\n";
    std::queue<int> line;
    std::stack<std::string> pile;
    std::priority_queue<Job> jobs;
    std::priority_queue<int, std::vector<int>, std::greater<int>> smallest;
    for (int n : numbers) {
        line.push(n);
        pile.push(std::to_string(n));
        jobs.push({n % 3, n});
        smallest.push(n);
    }
    for (std::queue<int> copy = line; !copy.empty(); copy.pop(), pile.pop(), jobs.pop(), smallest.pop())
        std::cout << copy.front() << " " << pile.top() << " " << jobs.top().id << " " << smallest.top() << "\n";

    std::bitset<12> bits(0xa5);
    bits.set(11)[0] = false;
    std::string text = "a b c";
    text.erase(std::remove(text.begin(), text.end(), ' '), text.end());
    text.erase(text.begin());
    text.insert(0, 3, '-').erase(0, 1);
    std::cout << bits << " " << bits.count() << " " << bits.to_ulong() << " " << text << " " << line.size() << "\n";
}
