// Output streams: <iostream>, <iomanip>, <sstream> and <fstream>.

namespace std {
typedef long streamsize;
struct ios_base {
    typedef int fmtflags;
    static constexpr int fixed = 1, scientific = 2, floatfield = 3, left = 4, right = 8, adjustfield = 12, dec = 16, hex = 32, oct = 64,
        basefield = 112, boolalpha = 128, showpoint = 256, showpos = 512, showbase = 1024, uppercase = 2048;
    static constexpr int out = 1, app = 2, trunc = 4, binary = 8;
    static bool sync_with_stdio(bool = true) { return true; }
};
typedef ios_base ios;

// What a manipulator changes. A negative number leaves things as they are.
struct __Change { int set, clear, width = -1, precision = -1, fill = -1; bool ends_line; };
#define FLAG(name, others) constexpr __Change name = {ios::name, ios::others};
#define SWITCH(name) FLAG(name, name) constexpr __Change no##name = {0, ios::name};
FLAG(fixed, floatfield) FLAG(scientific, floatfield) FLAG(left, adjustfield) FLAG(right, adjustfield)
FLAG(dec, basefield) FLAG(hex, basefield) FLAG(oct, basefield)
SWITCH(boolalpha) SWITCH(showpoint) SWITCH(showpos) SWITCH(showbase) SWITCH(uppercase)
constexpr __Change defaultfloat = {0, ios::floatfield}, flush = {}, endl = {.ends_line = true};
__Change setw(int width) { return {.width = width}; }
__Change setprecision(int digits) { return {.precision = digits}; }
__Change setfill(char c) { return {.fill = (unsigned char)c}; }
__Change setiosflags(int flags) { return {flags}; }
__Change resetiosflags(int flags) { return {0, flags}; }

struct ostream : ios_base {
    // Without a file, the text is kept.
    FILE *__file = NULL;
    string __text;
    size_t __to_overwrite = 0;
    int __flags = 0, __width = 0, __precision = 6;
    char __fill = ' ';

    ostream(FILE *file) : __file(file) {}
    int flags() const { return __flags; }
    int flags(int all) { return std::exchange(__flags, all); }
    int setf(int set, int clear = 0) { return flags(__flags & ~clear | set); }
    void unsetf(int clear) { setf(0, clear); }
    long precision() const { return __precision; }
    long precision(int digits) { return std::exchange(__precision, digits); }
    long width(int width) { return std::exchange(__width, width); }
    char fill(char c) { return std::exchange(__fill, c); }
    bool good() const { return true; }
    bool fail() const { return false; }
    explicit operator bool() const { return true; }
    ostream &flush() { return *this; }
    ostream &put(char c) { return write(&c, 1); }
    ostream &write(const char *text, long count) {
        if (__file) return fwrite(text, 1, count, __file), *this;
        for (; count > 0 && __to_overwrite > 0; count--) __text[__text.length() - __to_overwrite--] = *text++;
        __text.append(text, count);
        return *this;
    }

    ostream &operator<<(const __Change &change) {
        setf(change.set, change.clear);
        if (change.width >= 0) __width = change.width;
        if (change.precision >= 0) __precision = change.precision;
        if (change.fill >= 0) __fill = change.fill;
        return change.ends_line ? put('\n') : *this;
    }
    ostream &operator<<(const char *text) { return __padded(text, strlen(text)); }
    ostream &operator<<(const signed char *text) { return *this << (const char *)text; }
    ostream &operator<<(const unsigned char *text) { return *this << (const char *)text; }
    ostream &operator<<(const string &text) { return __padded(text.c_str(), text.length()); }
    ostream &operator<<(char c) { return __padded(&c, 1); }
    ostream &operator<<(signed char c) { return *this << (char)c; }
    ostream &operator<<(unsigned char c) { return *this << (char)c; }
    ostream &operator<<(bool value) { return __flags & boolalpha ? *this << (value ? "true" : "false") : *this << (int)value; }
    ostream &operator<<(const void *pointer) { char text[24]; return __padded(text, sprintf(text, pointer ? "%p" : "0", pointer)); }
#define INTEGER(T) ostream &operator<<(T value) { return __flags & (hex | oct) ? __integer((unsigned T)value, 'u') : __integer(value, 'd'); } \
    ostream &operator<<(unsigned T value) { return __integer(value, 'u'); }
    INTEGER(short) INTEGER(int) INTEGER(long) INTEGER(long long)
    ostream &operator<<(float value) { return *this << (double)value; }
    ostream &operator<<(double value) {
        char format[8], text[512];
        __format(format, __flags & showpoint, ".*", __flags & fixed ? 'f' : __flags & scientific ? 'e' : 'g');
        return __padded(text, min(snprintf(text, 512, format, __precision, value), 511));
    }

    ostream &__integer(long value, char decimal) {
        char format[8], text[32];
        __format(format, __flags & showbase && __flags & (hex | oct), "l", __flags & hex ? 'x' : __flags & oct ? 'o' : decimal);
        return __padded(text, sprintf(text, format, value));
    }
    void __format(char *format, bool is_alternative, const char *size, char letter) {
        if (__flags & uppercase && strchr("xeg", letter)) letter = toupper(letter);
        sprintf(format, "%%%s%s%s%c", __flags & showpos ? "+" : "", is_alternative ? "#" : "", size, letter);
    }
    ostream &__padded(const char *text, long count) {
        long padding = std::exchange(__width, 0) - count;
        if (__flags & left) write(text, count);
        for (; padding > 0; padding--) put(__fill);
        return __flags & left ? *this : write(text, count);
    }
};
ostream cout(stdout), cerr(stderr), clog(stderr);

struct ostringstream : ostream {
    ostringstream() : ostream(NULL) {}
    explicit ostringstream(const string &text) : ostream(NULL) { str(text); }
    string str() const { return __text; }
    void str(const string &text) { __text = text; __to_overwrite = text.length(); }
    void clear() {}
};

struct stringstream : ostringstream {
    size_t __read = 0;
    bool __has_failed = false, __has_ended = false;
    stringstream() {}
    explicit stringstream(const string &text) : ostringstream(text) {}
    string str() const { return __text; }
    void str(const string &text) { ostringstream::str(text); __read = 0; }
    void clear() { __has_failed = __has_ended = false; }
    bool fail() const { return __has_failed; }
    bool eof() const { return __has_ended; }
    bool good() const { return !__has_failed && !__has_ended; }
    explicit operator bool() const { return !__has_failed; }
    int peek() { __has_ended |= __read == __text.length(); return good() ? (unsigned char)__text[__read] : EOF; }
    int get() { int c = peek(); if (c == EOF) __has_failed = true; else __read++; return c; }
    stringstream &ignore(long count = 1, int last = EOF) { while (count-- > 0 && peek() != EOF && get() != last) {} return *this; }

    stringstream &operator>>(const __Change &change) { setf(change.set, change.clear); return *this; }
    stringstream &operator>>(char &c) { if (__at_word()) c = get(); return *this; }
    stringstream &operator>>(unsigned char &c) { return *this >> (char &)c; }
    stringstream &operator>>(signed char &c) { return *this >> (char &)c; }
    stringstream &operator>>(string &word) {
        if (!__at_word()) return *this;
        for (word.clear(); peek() != EOF && !isspace(peek());) word += get();
        return *this;
    }
    template <typename T, typename = __IfNumber<T>> stringstream &operator>>(T &number) {
        if (!__at_word()) return *this;
        char *start = (char *)__text.c_str() + __read, *end = start;
        if constexpr (is_floating_point_v<T>) {
            // Unlike `strtod`, a stream reads no "inf" and no "nan".
            number = isalpha(start[*start == '-' || *start == '+']) ? 0 : strtod(start, &end);
        } else {
            bool is_negative, fits;
            size_t size = __read_digits(start, &end, __flags & hex ? 16 : __flags & oct ? 8 : 10, &is_negative, &fits);
            bool is_below = is_negative && is_signed_v<T>;
            __has_failed = !fits || size > (size_t)numeric_limits<T>::max() + is_below;
            number = __has_failed ? (is_below ? numeric_limits<T>::min() : numeric_limits<T>::max()) : is_negative ? -size : size;
        }
        __read += end - start;
        __has_failed |= end == start;
        peek();
        return *this;
    }
    bool __at_word() {
        while (isspace(peek())) __read++;
        __has_failed |= !good();
        return !__has_failed;
    }
};
typedef stringstream istringstream, istream;
istream &getline(istream &from, string &line, char last = '\n') {
    if (from.good()) line.clear();
    from.__has_failed |= from.peek() == EOF;
    for (char c; from.peek() != EOF && (c = from.get()) != last;) line += c;
    return from;
}

struct ofstream : ostream {
    ofstream() : ostream(NULL) {}
    ofstream(const string &name, int mode = out) : ofstream() { open(name); }
    void open(const string &name, int mode = out) { __file = fopen(name.c_str(), "w"); }
    bool is_open() const { return __file; }
    void close() { __file = NULL; }
};

template <typename T> struct ostream_iterator {
    ostream *stream;
    const char *separator;
    ostream_iterator(ostream &to, const char *between = "") : stream(&to), separator(between) {}
    ostream_iterator &operator*() { return *this; }
    ostream_iterator &operator++() { return *this; }
    void operator=(const T &value) { *stream << value << separator; }
};
}

#undef FLAG
#undef SWITCH
#undef INTEGER
