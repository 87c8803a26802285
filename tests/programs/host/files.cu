// Files through stdio and through streams, and `scanf`.
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

void through_stdio() {
    FILE *file = fopen("numbers.txt", "w");
    fprintf(file, "3 0x1f -2.5e1 word\n# a comment\n7,8;9\nlast");
    printf("%ld %d\n", ftell(file), fgetc(file));
    fclose(file);

    file = fopen("./numbers.txt", "r");
    int count, hex, a, b, c;
    double real;
    char word[16], line[32];
    int found = fscanf(file, "%d %i %lf %15s ", &count, &hex, &real, word);
    printf("%d: %d %d %g %s\n", found, count, hex, real, word);
    printf("%s", fgets(line, sizeof line, file));
    found = fscanf(file, "%d,%d,%d", &a, &b, &c);
    printf("%d: %d %d %c\n", found, a, b, fgetc(file));
    ungetc('1', file);
    found = fscanf(file, "%d%*c", &c);
    printf("%d: %d %d\n", found, c, feof(file));
    printf("%s", fgets(line, 3, file));
    printf(" %s", fgets(line, 30, file));
    printf(" %d", feof(file));
    printf(" %d %d\n", fgets(line, 30, file) == NULL, fscanf(file, "%d", &a));
    fclose(file);

    float values[4] = {1.5f, -2, 3e9f, 4}, back[6] = {};
    file = fopen("values.bin", "w+b");
    fwrite(values, sizeof(float), 4, file);
    fseek(file, 4, SEEK_SET);
    fwrite(values + 3, sizeof(float), 1, file);
    fseek(file, -16, SEEK_END);
    size_t read = fread(back, sizeof(float), 6, file);
    printf("%zu %g %g %g %d\n", read, back[0], back[1], back[2], feof(file));
    fclose(file);
    file = fopen("values.bin", "ab");
    fputc(0, file);
    fputs("xy", file);
    printf("%ld\n", ftell(file));
    fclose(file);
    int renamed = rename("values.bin", "moved.bin"), removed = remove("moved.bin");
    printf("%d %d %d\n", renamed, removed, remove("moved.bin"));

    short small;
    unsigned char tiny;
    long long large;
    float f;
    char letters[8], rest[8];
    found = sscanf("12345 300 -9000000000 .5x abc-def", "%3hd%*d %hhu %lld %fx %[a-c]%n-%2s", &small, &tiny, &large, &f, letters, &a, rest);
    printf("%d: %d %d %lld %g %s %d %s\n", found, small, tiny, large, f, letters, a, rest);
    printf("%d %d %d\n", sscanf("", "%d", &a), sscanf("x", "%d", &a), sscanf("5 ", "%d %d", &a, &b));
    char list[] = "a, b,,c";
    for (char *part = strtok(list, ", "); part; part = strtok(NULL, ", ")) printf("<%s>", part);
    unsigned seed = 7;
    printf(" %d %d\n", strcasecmp("Warp", "wARP"), rand_r(&seed));
}

void through_streams() {
    {
        std::ofstream out("table.txt");
        out << 3 << "\n" << std::fixed << std::setprecision(2) << 1.005 << " " << -7.0f << " 1e3\nthe end\n";
    }
    std::ofstream("table.txt", std::ios::app) << "10 20 30";
    std::ifstream in("table.txt");
    int count;
    in >> count;
    std::vector<float> values(count);
    for (float &value : values) in >> value;
    std::string line;
    std::getline(in >> std::ws, line);
    std::cout << values[0] << " " << values[1] << " " << values[2] << " " << line << " " << in.tellg() << "\n";
    std::vector<int> rest((std::istream_iterator<int>(in)), std::istream_iterator<int>());
    std::cout << rest.size() << " " << rest[2] << " " << in.eof() << in.fail() << in.bad() << "\n";
    in.clear();
    in.seekg(0, std::ios::end);
    std::cout << in.tellg() << " ";
    in.seekg(0);
    std::stringstream whole;
    whole << in.rdbuf();
    std::cout << whole.str().size() << " ";
    in.close();
    in.open("table.txt", std::ios::binary);
    std::string text((std::istreambuf_iterator<char>(in)), std::istreambuf_iterator<char>());
    std::cout << (text == whole.str()) << "\n";

    std::fstream both("table.txt", std::ios::in | std::ios::out | std::ios::binary | std::ios::trunc);
    int numbers[3] = {5, 6, 7}, back[4] = {};
    both.write((char *)numbers, sizeof numbers);
    both.seekg(4);
    both.read((char *)back, sizeof back);
    std::cout << both.gcount() << " " << back[1] << " " << !both << "\n";

    std::istringstream words("12abc 1.5e 99999999999");
    int whole_number;
    double real;
    words >> whole_number >> line >> real;
    std::cout << whole_number << line << real << words.fail();
    words.clear();
    words >> whole_number;
    std::cout << " " << whole_number << words.fail() << "\n";
}

int main() {
    through_stdio();
    through_streams();
    std::remove("numbers.txt");
    std::remove("table.txt");
}
