// Maps, sets, tuples, string streams and the environment, as books use them around a kernel.
#include <sys/time.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

std::tuple<int, float, std::string> best() { return {256, 2.5f, "tiled"}; }

int main() {
    std::map<std::string, std::vector<int>> times{{"naive", {9}}};
    std::istringstream log("tiled 4\nnaive 8\n\nfused 2 3\nbroken x\n");
    for (std::string line, name; std::getline(log, line);) {
        std::istringstream words(line);
        words >> name;
        for (int time; words >> time;) times[name].push_back(time);
    }
    for (const auto &[name, all] : times) std::cout << name << " " << all.size() << " " << all.back() << "\n";
    auto copy = times;
    copy.erase("fused");
    printf("%zu %d %d %s\n", times.count("broken"), copy == times, times.at("naive")[0], copy.rbegin()->first.c_str());

    std::set<int> seen;
    unsigned hash = 0;
    for (int round = 0; round < 300; round++) {
        int number = rand() % 90;
        hash += rand() % 3 ? seen.insert(number).second : seen.erase(number);
        auto above = seen.upper_bound(number);
        hash = hash * 31 + (above == seen.end() ? 0 : *above);
    }
    for (auto at = seen.begin(); at != seen.end();) at = *at % 2 ? seen.erase(at) : std::next(at);
    std::set<int, std::greater<int>> falling(seen.begin(), seen.end());
    printf("%u %zu %d\n", hash, seen.size(), *falling.begin());

    auto [threads, time, name] = best();
    int low = 1, high = 2;
    std::tie(low, high) = std::make_tuple(high, low);
    std::tie(threads, std::ignore) = std::make_pair(threads / 2, 0);
    std::vector<std::tuple<int, char>> rows{{2, 'a'}, {1, 'z'}, {1, 'b'}};
    std::sort(rows.begin(), rows.end());
    printf("%d %g %s %d %c\n", threads, time, name.c_str(), low, std::get<1>(rows[0]));

    std::stringstream both;
    both << 99999999999 << " 2.5";
    bool has_read = bool(both >> low);
    both.clear();
    both >> time;
    printf("%d %d %g %d\n", has_read, low, time, both.eof());

    setenv("BLOCK_SIZE", "64", 0);
    setenv("BLOCK_SIZE", "128", 0);
    struct timeval now;
    struct timezone zone;
    printf("%s %d\n", getenv("BLOCK_SIZE"), gettimeofday(&now, &zone));

    // Of `push_back`'s two overloads, the one for temporaries takes a converted pointer.
    double total = 0;
    std::vector<void *> arguments;
    arguments.push_back(&total);
    printf("%d\n", arguments[0] == &total);
}
