// <string> and <stdexcept>.

namespace std {
struct string {
    typedef char T;
    // The text ends with a zero, unless it is empty.
    vector<char> __text;
    static constexpr size_t npos = -1;
    SEQUENCE(, ((char *)c_str()), length(),
             "basic_string::at: __n (which is %zu) >= this->size() (which is %zu)")

    string() {}
    string(const char *text) { append(text, strlen(text)); }
    string(const char *text, size_t count) { append(text, count); }
    string(const char *first, const char *last) { append(first, last - first); }

    template <typename I, typename = decltype(*declval<I>())> string(I first, I last) {
        for (; first != last; ++first) push_back(*first);
    }

    string(size_t count, char c) { resize(count, c); }
    string(initializer_list<char> all) { append(all.begin(), all.size()); }
    string(const string &other) : __text(other.__text) {}
    string(const string &other, size_t start, size_t count = npos)
        : string(other.substr(start, count)) {}
    string(string &&other) : __text(std::move(other.__text)) {}
    string &operator=(const string &other) { return assign(other.c_str(), other.length()); }

    // A real string keeps a short text inside itself, so there is then no storage to take over.
    string &operator=(string &&other) {
        if (other.length() > 15) __text = std::move(other.__text);
        else if (this != &other) *this = other;
        other.clear();
        return *this;
    }

    string &operator=(const char *text) { return assign(text, strlen(text)); }
    string &operator=(char c) { return assign(&c, 1); }
    string &operator=(initializer_list<char> all) { return assign(all.begin(), all.size()); }

    string &assign(const char *text, size_t count) {
        if (count >= __text.__room) {
            string fresh(text, count);
            __text.swap(fresh.__text);
            return *this;
        }
        if (count > 0) memmove(__text.__items, text, count);
        __text.__count = count;
        __text.push_back(0);
        return *this;
    }

    const char *c_str() const { return __text.__count ? __text.__items : ""; }
    size_t length() const { return __text.__count - (__text.__count > 0); }

    void clear() {
        if (__text.__count) resize(0);
    }

    void reserve(size_t room) { __text.reserve(std::max(room, 15ul) + 1); }

    void resize(size_t count, char c = 0) {
        reserve(0);
        __text.resize(length());
        __text.resize(count, c);
        __text.push_back(0);
    }

    void push_back(char c) { append(&c, 1); }
    void pop_back() { resize(length() - 1); }

    string &append(const char *text, size_t count) {
        size_t before = length();
        if (before + count >= __text.__room) {
            string longer;
            longer.reserve(std::max(before + count, 2 * before));
            longer.append(c_str(), before).append(text, count);
            __text.swap(longer.__text);
            return *this;
        }
        if (count > 0) memcpy(__text.__items + before, text, count);
        __text.__items[before + count] = 0;
        __text.__count = before + count + 1;
        return *this;
    }

    string &append(const string &other) { return append(other.c_str(), other.length()); }

    string &append(size_t count, char c) {
        resize(length() + count, c);
        return *this;
    }

    string &operator+=(const string &other) { return append(other); }
    string &operator+=(char c) { return append(&c, 1); }

    string substr(size_t start = 0, size_t count = npos) const {
        if (start > length())
            __throw_out_of_range(
                "basic_string::substr: __pos (which is %zu) > this->size() (which is %zu)", start,
                length());
        return string(c_str() + start, std::min(count, length() - start));
    }

    bool __has_at(size_t at, const string &part) const {
        return memcmp(c_str() + at, part.c_str(), part.length()) == 0;
    }

    size_t find(const string &part, size_t start = 0) const {
        for (; start <= length() && part.length() <= length() - start; start++)
            if (__has_at(start, part)) return start;
        return npos;
    }

    size_t rfind(const string &part, size_t last = npos) const {
        if (part.length() > length()) return npos;
        for (last = std::min(last, length() - part.length());
             last != npos && !__has_at(last, part);)
            last--;
        return last;
    }

    size_t __scan(const string &any, bool is_wanted, size_t at, long step) const {
        if (step < 0) at = std::min(at, length() - 1);
        while (at < length() &&
               (std::find(any.begin(), any.end(), c_str()[at]) != any.end()) != is_wanted)
            at += step;
        return at < length() ? at : npos;
    }

#define SCAN(name, is_wanted, start, step) \
    size_t name(const string &any, size_t at = start) const { \
        return __scan(any, is_wanted, at, step); \
    } \
    size_t name(char c, size_t at = start) const { \
        return __scan(string(1, c), is_wanted, at, step); \
    }

    SCAN(find_first_of, true, 0, 1)
    SCAN(find_first_not_of, false, 0, 1)
    SCAN(find_last_of, true, npos, -1)
    SCAN(find_last_not_of, false, npos, -1)
    size_t find(char c, size_t start = 0) const { return find_first_of(c, start); }
    size_t rfind(char c, size_t last = npos) const { return find_last_of(c, last); }

    string &replace(size_t start, size_t count, const string &part) {
        string whole = substr(0, start) + part + substr(start + substr(start, count).length());
        return *this = whole;
    }

    string &insert(size_t start, const string &part) { return replace(start, 0, part); }
    string &erase(size_t start = 0, size_t count = npos) { return replace(start, count, ""); }

    template <typename C> char *erase(C *first, const char *last) {
        size_t start = first - c_str();
        erase(start, last - first);
        return begin() + start;
    }

    template <typename C> char *erase(C *at) { return erase(at, at + 1); }
    string &insert(size_t start, size_t count, char c) { return insert(start, string(count, c)); }

    int compare(size_t start, size_t count, const string &other) const {
        return substr(start, count).compare(other);
    }

    int compare(const string &other) const {
        int order = memcmp(c_str(), other.c_str(), std::min(length(), other.length()));
        return order ? order : length() - other.length();
    }

    friend string operator+(string a, const string &b) {
        a += b;
        return a;
    }

    friend string operator+(string a, char b) {
        a += b;
        return a;
    }

    friend string operator+(char a, const string &b) { return string(1, a) + b; }

#define COMPARISON(op) \
    friend bool operator op(const string &a, const string &b) { return a.compare(b) op 0; }
    COMPARISON(==)
    COMPARISON(!=)
    COMPARISON(<)
    COMPARISON(>)
    COMPARISON(<=)
    COMPARISON(>=)
};

template <typename T> string to_string(T value) {
    char text[400];
    if constexpr (is_floating_point_v<T>) sprintf(text, "%f", value);
    else sprintf(text, is_unsigned_v<T> ? "%lu" : "%ld", (long)value);
    return text;
}

// Defines `stoi` or one of its kin. The expression `parse` reads a value from `text`, and sets
// `end`.
#define PARSER(name, T, Wide, parse, ...) \
    T name(const string &text, size_t *used = nullptr, ##__VA_ARGS__) { \
        char *end; \
        bool is_negative, fits = true; \
        Wide value = parse; \
        if (end == text.c_str()) __throw_invalid_argument(#name); \
        if (!fits || is_integral_v<T> && value != (T)value) __throw_out_of_range(#name, 0, 0); \
        if (used) *used = end - text.c_str(); \
        return value; \
    }

#define WHOLE(name, T, Wide, read) \
    PARSER(name, T, Wide, \
           (__read_digits(text.c_str(), &end, base, &is_negative, &fits), \
            read(text.c_str(), &end, base)), \
           int base = 10)

WHOLE(stoi, int, long, strtol)
WHOLE(stol, long, long, strtol)
WHOLE(stoll, long long, long, strtol)
WHOLE(stoul, size_t, size_t, strtoul)
WHOLE(stoull, unsigned long long, size_t, strtoul)
PARSER(stof, float, double, strtod(text.c_str(), &end))
PARSER(stod, double, double, strtod(text.c_str(), &end))

struct exception {
    string __what = "std::exception";
    virtual ~exception() {}
    virtual const char *what() const { return __what.c_str(); }
};

struct bad_alloc : exception {
    bad_alloc() { __what = "std::bad_alloc"; }
};

#define EXCEPTION(name, Base) \
    struct name : Base { \
        explicit name(const string &what) : Base(what) {} \
    };

struct logic_error : exception {
    explicit logic_error(const string &what) { __what = what; }
};

struct runtime_error : exception {
    explicit runtime_error(const string &what) { __what = what; }
};

EXCEPTION(invalid_argument, logic_error)
EXCEPTION(domain_error, logic_error)
EXCEPTION(length_error, logic_error)
EXCEPTION(out_of_range, logic_error)
EXCEPTION(range_error, runtime_error)
EXCEPTION(overflow_error, runtime_error)
EXCEPTION(underflow_error, runtime_error)

void __throw_invalid_argument(const char *what) { throw invalid_argument(what); }

void __throw_out_of_range(const char *format, size_t index, size_t count) {
    char what[160];
    snprintf(what, sizeof what, format, index, count);
    throw out_of_range(what);
}
}

#undef SEQUENCE
#undef ACCESSORS
#undef COMPARISON
#undef SCAN
#undef PARSER
#undef WHOLE
#undef EXCEPTION
