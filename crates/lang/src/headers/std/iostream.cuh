// Output streams and <iomanip>.

namespace std {
typedef long streamsize, streampos, streamoff;
struct istream;
struct streambuf { istream *__stream; };

struct ios_base {
    typedef int fmtflags;
    static constexpr int fixed = 1, scientific = 2, floatfield = 3, left = 4, right = 8,
                         adjustfield = 12, dec = 16, hex = 32, oct = 64, basefield = 112,
                         boolalpha = 128, showpoint = 256, showpos = 512, showbase = 1024,
                         uppercase = 2048;
    typedef int openmode, iostate, seekdir;
    static constexpr int out = 1, app = 2, trunc = 4, binary = 8, in = 16, ate = 32;
    static constexpr int goodbit = 0, badbit = 1, eofbit = 2, failbit = 4, beg = SEEK_SET,
                         cur = SEEK_CUR, end = SEEK_END;
    static bool sync_with_stdio(bool = true) { return true; }
};

typedef ios_base ios;

// A manipulator, such as `std::hex`, is a change to a stream. A negative number leaves that setting
// as it is.
struct __Change {
    int set, clear, width = -1, precision = -1, fill = -1;
    bool ends_line, skips_spaces;
};

#define FLAG(name, others) constexpr __Change name = {ios::name, ios::others};
#define SWITCH(name) FLAG(name, name) constexpr __Change no##name = {0, ios::name};
FLAG(fixed, floatfield)
FLAG(scientific, floatfield)
FLAG(left, adjustfield)
FLAG(right, adjustfield)
FLAG(dec, basefield)
FLAG(hex, basefield)
FLAG(oct, basefield)
SWITCH(boolalpha)
SWITCH(showpoint)
SWITCH(showpos)
SWITCH(showbase)
SWITCH(uppercase)
constexpr __Change defaultfloat = {0, ios::floatfield}, flush = {}, endl = {.ends_line = true},
                   ws = {.skips_spaces = true};
__Change setw(int width) { return {.width = width}; }
__Change setprecision(int digits) { return {.precision = digits}; }
__Change setfill(char c) { return {.fill = (unsigned char)c}; }
__Change setiosflags(int flags) { return {flags}; }
__Change resetiosflags(int flags) { return {0, flags}; }

struct ostream : ios_base {
    // A stream without a file keeps its output in `__text`.
    FILE *__file = NULL;
    string __text;
    size_t __to_overwrite = 0;
    bool __needs_file = false;
    int __state = goodbit, __flags = 0, __width = 0, __precision = 6;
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
    long width() const { return __width; }
    int rdstate() const { return __state; }
    void setstate(int state) { __state |= state; }
    void clear(int state = goodbit) { __state = state; }
    bool good() const { return !__state; }
    bool eof() const { return __state & eofbit; }
    bool bad() const { return __state & badbit; }
    bool fail() const { return __state & (failbit | badbit); }
    bool operator!() const { return fail(); }
    explicit operator bool() const { return !fail(); }
    ostream *tie(ostream *other) { return nullptr; }
    long tellp() { return fail() ? -1 : __file ? ftell(__file) : __text.length() - __to_overwrite; }

    ostream &seekp(long offset, int from = beg) {
        long target = offset + (from == beg ? 0 : from == cur ? tellp() : __text.length());
        if (__file ? fseek(__file, offset, from) : target < 0 || target > __text.length())
            setstate(failbit);
        else if (!__file) __to_overwrite = __text.length() - target;
        return *this;
    }

    ostream &flush() { return *this; }
    ostream &put(char c) { return write(&c, 1); }

    ostream &write(const char *text, long count) {
        if (!good()) return setstate(failbit), *this;
        if (__file || __needs_file) {
            if (!__file || __write_file(__file, text, count) != count) setstate(badbit);
            return *this;
        }
        for (; count > 0 && __to_overwrite > 0; count--)
            __text[__text.length() - __to_overwrite--] = *text++;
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

    ostream &operator<<(streambuf *all) {
        for (int c; (c = all->__stream->__take()) != EOF;) put(c);
        return *this;
    }

    ostream &operator<<(const char *text) { return __padded(text, strlen(text)); }
    ostream &operator<<(const signed char *text) { return *this << (const char *)text; }
    ostream &operator<<(const unsigned char *text) { return *this << (const char *)text; }
    ostream &operator<<(const string &text) { return __padded(text.c_str(), text.length()); }
    ostream &operator<<(char c) { return __padded(&c, 1); }
    ostream &operator<<(signed char c) { return *this << (char)c; }
    ostream &operator<<(unsigned char c) { return *this << (char)c; }

    ostream &operator<<(bool value) {
        return __flags & boolalpha ? *this << (value ? "true" : "false") : *this << (int)value;
    }

    ostream &operator<<(const void *pointer) {
        char text[24];
        return __padded(text, sprintf(text, pointer ? "%p" : "0", pointer));
    }

#define INTEGER(T) \
    ostream &operator<<(T value) { \
        return __flags & (hex | oct) ? __integer((unsigned T)value, 'u') : __integer(value, 'd'); \
    } \
    ostream &operator<<(unsigned T value) { return __integer(value, 'u'); }

    INTEGER(short)
    INTEGER(int)
    INTEGER(long)
    INTEGER(long long)
    ostream &operator<<(float value) { return *this << (double)value; }

    ostream &operator<<(double value) {
        char format[8], text[512];
        __format(format, __flags & showpoint, ".*",
                 __flags & fixed ? 'f'
                 : __flags & scientific ? 'e'
                                        : 'g');
        return __padded(text, min(snprintf(text, 512, format, __precision, value), 511));
    }

    ostream &__integer(long value, char decimal) {
        char format[8], text[32];
        __format(format, __flags & showbase && __flags & (hex | oct), "l",
                 __flags & hex ? 'x'
                 : __flags & oct ? 'o'
                                 : decimal);
        return __padded(text, sprintf(text, format, value));
    }

    void __format(char *format, bool is_alternative, const char *size, char letter) {
        if (__flags & uppercase && strchr("xeg", letter)) letter = toupper(letter);
        sprintf(format, "%%%s%s%s%c", __flags & showpos ? "+" : "", is_alternative ? "#" : "", size,
                letter);
    }

    ostream &__padded(const char *text, long count) {
        long padding = std::exchange(__width, 0) - count;
        if (__flags & left) write(text, count);
        for (; padding > 0; padding--) put(__fill);
        return __flags & left ? *this : write(text, count);
    }
};

ostream cout(stdout), cerr(stderr), clog(stderr);

template <typename T> struct ostream_iterator {
    ostream *stream;
    const char *separator;
    ostream_iterator(ostream &to, const char *between = "") : stream(&to), separator(between) {}
    ostream_iterator &operator*() { return *this; }
    ostream_iterator &operator++() { return *this; }
    ostream_iterator &operator++(int) { return *this; }
    void operator=(const T &value) { *stream << value << separator; }
};
}

#undef FLAG
#undef SWITCH
#undef INTEGER
