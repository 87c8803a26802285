// <string> and <stdexcept>.

namespace std {
struct string {
    typedef char T;
    // It ends with a zero, unless it is empty.
    vector<char> __text;
    static constexpr size_t npos = -1;
    SEQUENCE(, ((char *)c_str()), length())

    string() {}
    string(const char *text) { append(text, strlen(text)); }
    string(const char *text, size_t count) { append(text, count); }
    string(const char *first, const char *last) { append(first, last - first); }
    string(size_t count, char c) { resize(count, c); }
    const char *c_str() const { return __text.__count ? __text.__items : ""; }
    size_t length() const { return __text.__count - (__text.__count > 0); }
    void clear() { __text.clear(); }
    void reserve(size_t room) { __text.reserve(room + 1); }
    void resize(size_t count, char c = 0) { __text.resize(length()); __text.resize(count, c); __text.push_back(0); }
    void push_back(char c) { append(&c, 1); }
    void pop_back() { resize(length() - 1); }
    string &append(const char *text, size_t count) { __text.resize(length()); __text.__append(text, count); __text.push_back(0); return *this; }
    string &append(string other) { return append(other.c_str(), other.length()); }
    string &operator+=(const string &other) { return append(other); }
    string &operator=(char c) { return *this = string(1, c); }
    string &operator+=(char c) { return append(&c, 1); }
    string substr(size_t start = 0, size_t count = npos) const {
        if (start > length()) throw;
        return string(c_str() + start, std::min(count, length() - start));
    }
    size_t find(const string &part, size_t start = 0) const {
        const char *found = start <= length() ? strstr(c_str() + start, part.c_str()) : NULL;
        return found ? found - c_str() : npos;
    }
    size_t find(char c, size_t start = 0) const { return find(string(1, c), start); }
    size_t rfind(char c) const { const char *found = strrchr(c_str(), c); return found ? found - c_str() : npos; }
    size_t find_first_of(const string &any) const { size_t at = npos; for (char c : any) at = std::min(at, find(c)); return at; }
    size_t find_last_of(const string &any) const { size_t after = 0; for (char c : any) after = std::max(after, rfind(c) + 1); return after - 1; }
    string &replace(size_t start, size_t count, const string &part) {
        return *this = substr(0, start) + part + substr(start + substr(start, count).length());
    }
    string &insert(size_t start, const string &part) { return replace(start, 0, part); }
    string &erase(size_t start = 0, size_t count = npos) { return replace(start, count, ""); }
    int compare(const string &other) const { return strcmp(c_str(), other.c_str()); }

    friend string operator+(string a, const string &b) { a += b; return a; }
    friend string operator+(string a, char b) { a += b; return a; }
    friend string operator+(char a, const string &b) { return string(1, a) + b; }
#define COMPARISON(op) friend bool operator op(const string &a, const string &b) { return a.compare(b) op 0; }
    COMPARISON(==) COMPARISON(!=) COMPARISON(<) COMPARISON(>) COMPARISON(<=) COMPARISON(>=)
};

template <typename T> string to_string(T value) {
    char text[400];
    if constexpr (is_floating_point_v<T>) sprintf(text, "%f", value);
    else sprintf(text, is_unsigned_v<T> ? "%lu" : "%ld", (long)value);
    return text;
}
#define PARSER(name, T, parse) T name(const string &text) { char *end; T value = parse; if (end == text.c_str()) throw; return value; }
#define WHOLE strtoul(text.c_str(), &end, 10)
PARSER(stoi, int, WHOLE) PARSER(stol, long, WHOLE) PARSER(stoul, size_t, WHOLE) PARSER(stoll, long long, WHOLE) PARSER(stoull, unsigned long long, WHOLE)
PARSER(stof, float, strtod(text.c_str(), &end)) PARSER(stod, double, strtod(text.c_str(), &end))

struct exception {
    string __what;
    const char *what() const { return __what.c_str(); }
};
#define EXCEPTION(name) struct name : exception { name(const string &what = "") { __what = what; } };
EXCEPTION(runtime_error) EXCEPTION(logic_error) EXCEPTION(invalid_argument) EXCEPTION(out_of_range) EXCEPTION(bad_alloc)
}

#undef SEQUENCE
#undef ACCESSORS
#undef COMPARISON
#undef PARSER
#undef WHOLE
#undef EXCEPTION
