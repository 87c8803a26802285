// Virtual functions on both sides: overriding, calls during construction, slicing and deletion.
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <vector>
#define HD __host__ __device__

struct Tag { char letter = 't'; };
class Animal {
public:
    HD Animal() { born_with = legs(); }
    HD virtual ~Animal() { printf("~Animal %d\n", legs()); }
    HD virtual int legs() const { return 0; }
    HD virtual int speak(int times) = 0;
    HD virtual Animal *self() { return this; }
    HD int twice() const { return 2 * legs(); }
    int born_with;
};
struct Bird : Tag, Animal {
    HD int legs() const override { return 2; }
    HD virtual int speak(int times);
    HD virtual int wings() { return 2; }
    HD Bird *self() override { return this; }
};
HD int Bird::speak(int times) { return times * letter; }
struct Parrot final : Bird {
    int words;
    HD explicit Parrot(int words) : words(words) {}
    HD ~Parrot() { printf("~Parrot %d\n", words); }
    HD int speak(int times) final { return Bird::speak(times) + words; }
};
template <int Legs> struct Bug : Animal {
    HD int legs() const { return Legs; }
    HD int speak(int) { return -Legs; }
};
struct Scale {
    virtual ~Scale() = default;
    virtual float operator()(float x) const { return x; }
};
struct Double : Scale {
    std::vector<int> unused{1, 2, 3};
    float operator()(float x) const override { return 2 * x; }
};
struct Refusal : std::exception {
    const char *what() const noexcept override { return "refused"; }
};

HD void use(Animal &animal) { printf("%d %d %d %d\n", animal.born_with, animal.twice(), animal.speak(3), animal.self()->legs()); }
HD void story() {
    Bug<6> ant;
    Bug<6> copy = ant;
    use(copy);
    Animal *pet = new Parrot(40);
    use(*pet);
    Bird sliced = *static_cast<Parrot *>(pet);
    sliced = *static_cast<Parrot *>(pet);
    use(sliced);
    printf("%d %d\n", static_cast<Bird *>(pet)->wings(), pet->Animal::legs());
    delete pet;
}
__global__ void on_gpu() { story(); }

int main() {
    printf("%zu %zu %zu\n", sizeof(Animal), sizeof(Bird), sizeof(Parrot));
    story();
    on_gpu<<<1, 1>>>();
    cudaDeviceSynchronize();
    std::vector<std::unique_ptr<Scale>> scales;
    scales.push_back(std::make_unique<Scale>());
    scales.push_back(std::make_unique<Double>());
    for (auto &scale : scales) printf("%g\n", (*scale)(1.5f));
    try {
        throw Refusal();
    } catch (const std::exception &error) {
        printf("%s\n", error.what());
    }
}
