// Input streams, <sstream> and <fstream>.

namespace std {
// An input stream can write too, so that one stream serves both ways without virtual bases.
struct istream : ostream {
    size_t __read = 0;
    long __last_count = 0;
    streambuf __buffer;
    istream(FILE *file) : ostream(file) {}

    int __take() {
        return __file ? fgetc(__file)
               : __read < __text.length() ? (unsigned char)__text[__read++]
                                          : EOF;
    }

    void __give_back(int c) {
        if (__file) ungetc(c, __file);
        else __read -= c != EOF;
    }

    int peek() {
        if (!good()) return EOF;
        int c = __take();
        __give_back(c);
        if (c == EOF) setstate(eofbit);
        return c;
    }

    int get() {
        __last_count = peek() != EOF;
        return __last_count ? __take() : (setstate(failbit), EOF);
    }

    istream &get(char &c) {
        if (int next = get(); next != EOF) c = next;
        return *this;
    }

    istream &putback(char c) {
        __state &= ~eofbit;
        __give_back((unsigned char)c);
        return *this;
    }

    istream &unget() { return seekg(-1, cur); }

    istream &ignore(long count = 1, int last = EOF) {
        while (count-- > 0 && peek() != EOF && __take() != last) {
        }
        return *this;
    }

    istream &read(char *data, long count) {
        __last_count = 0;
        if (good() && __file) __last_count = fread(data, 1, count, __file);
        else
            for (; __last_count < count && peek() != EOF; __last_count++)
                data[__last_count] = __take();
        if (__last_count < count) setstate(eofbit | failbit);
        return *this;
    }

    istream &getline(char *line, long room, char last = '\n') {
        long length = 0;
        while (length < room - 1 && peek() != EOF && peek() != last) line[length++] = __take();
        line[length] = 0;
        __last_count = length;
        if (peek() == last) __take(), __last_count++;
        else if (length == 0 || !eof()) setstate(failbit);
        return *this;
    }

    long gcount() const { return __last_count; }
    long tellg() { return !good() ? (setstate(failbit), -1) : __file ? ftell(__file) : __read; }

    istream &seekg(long offset, int from = beg) {
        __state &= ~eofbit;
        long target = offset + (from == beg ? 0 : from == cur ? __read : __text.length());
        if (fail() ||
            (__file ? fseek(__file, offset, from) : target < 0 || target > __text.length()))
            setstate(failbit);
        else if (!__file) __read = target;
        return *this;
    }

    streambuf *rdbuf() {
        __buffer.__stream = this;
        return &__buffer;
    }

    istream &operator>>(const __Change &change) {
        setf(change.set, change.clear);
        while (change.skips_spaces && isspace(peek())) __take();
        return *this;
    }

    istream &operator>>(char &c) {
        if (__at_word()) c = __take();
        return *this;
    }

    istream &operator>>(unsigned char &c) { return *this >> (char &)c; }
    istream &operator>>(signed char &c) { return *this >> (char &)c; }

    istream &operator>>(string &word) {
        if (!__at_word()) return *this;
        for (word.clear(); peek() != EOF && !isspace(peek());) word += __take();
        return *this;
    }

    istream &operator>>(char *word) {
        string whole;
        if (*this >> whole) strcpy(word, whole.c_str());
        return *this;
    }

    template <typename T, typename = __IfNumber<T>> istream &operator>>(T &number) {
        if (!__at_word()) return *this;
        __Digits digits;
        char *end;
        __accept("+-", digits, 1);
        if constexpr (is_floating_point_v<T>) {
            // Unlike `strtod`, a stream reads no "inf" and no "nan".
            int count = __accept("0123456789", digits);
            if (__accept(".", digits, 1)) count += __accept("0123456789", digits);
            if (count && __accept("eE", digits, 1))
                __accept("+-", digits, 1), __accept("0123456789", digits);
            number = strtod(digits.text, &end);
            if (*end) number = 0;
        } else {
            if (__flags & hex && __accept("0", digits, 1)) __accept("xX", digits, 1);
            __accept(__flags & hex ? "0123456789abcdefABCDEF"
                     : __flags & oct ? "01234567"
                                     : "0123456789",
                     digits);
            bool is_negative, fits;
            size_t size = __read_digits(digits.text, &end,
                                        __flags & hex ? 16
                                        : __flags & oct ? 8
                                                        : 10,
                                        &is_negative, &fits);
            bool is_below = is_negative && is_signed_v<T>;
            fits = fits && size <= (size_t)numeric_limits<T>::max() + is_below;
            number = !fits ? (is_below ? numeric_limits<T>::min() : numeric_limits<T>::max())
                     : is_negative ? -size
                                   : size;
            if (!fits) setstate(failbit);
        }
        if (end == digits.text || *end) setstate(failbit);
        return *this;
    }

    struct __Digits {
        char text[400];
        int length = 0;
        __Digits() { *text = 0; }
    };

    // Takes the characters that are among `any`, and counts them.
    int __accept(const char *any, __Digits &digits, int most = 400) {
        int count = 0;
        for (int c; count < most && digits.length < 399 && (c = peek()) > 0 && strchr(any, c);
             count++)
            digits.text[digits.length++] = __take();
        digits.text[digits.length] = 0;
        return count;
    }

    bool __at_word() {
        while (isspace(peek())) __take();
        if (!good()) setstate(failbit);
        return good();
    }
};

typedef istream iostream;
istream cin(stdin);

istream &getline(istream &from, string &line, char last = '\n') {
    if (from.good()) line.clear();
    if (from.peek() == EOF) from.setstate(ios::failbit);
    for (char c; from.peek() != EOF && (c = from.__take()) != last;) line += c;
    return from;
}

istream &getline(istream &&from, string &line, char last = '\n') {
    return getline(from, line, last);
}

#define STRING_STREAM(name) \
    struct name : istream { \
        name() : istream(NULL) {} \
        explicit name(const string &text) : istream(NULL) { str(text); } \
        string str() const { return __text; } \
        void str(const string &text) { \
            __text = text; \
            __to_overwrite = text.length(); \
            __read = 0; \
        } \
    };

STRING_STREAM(ostringstream)
STRING_STREAM(istringstream)
STRING_STREAM(stringstream)
#undef STRING_STREAM

// A stream always has the `Forced` modes, and the `Usual` ones unless it is told others.
template <int Forced, int Usual> struct __FileStream : istream {
    __FileStream() : istream(NULL) { __needs_file = true; }
    __FileStream(__FileStream &&other) : istream(other) { other.__file = NULL; }

    ~__FileStream() {
        if (__file) fclose(__file);
    }

    bool is_open() const { return __file; }

    void open(const string &name, int mode = Usual) {
        if (__file) return setstate(failbit);
        mode |= Forced;
        bool reads = mode & in;
        const char *how = mode & app ? (reads ? "a+" : "a")
                          : !reads ? "w"
                          : mode & trunc ? "w+"
                          : mode & out ? "r+"
                                         : "r";
        __file = fopen(name.c_str(), how);
        clear(__file ? goodbit : failbit);
        if (__file && mode & ate) fseek(__file, 0, SEEK_END);
    }

    void close() {
        if (__file) fclose(__file);
        else setstate(failbit);
        __file = NULL;
    }
};

#define FILE_STREAM(name, forced, usual) \
    struct name : __FileStream<forced, usual> { \
        name() {} \
        explicit name(const string &path, int mode = usual) { open(path, mode); } \
    };

FILE_STREAM(ifstream, ios::in, ios::in)
FILE_STREAM(ofstream, ios::out, ios::out)
FILE_STREAM(fstream, 0, ios::in | ios::out)
#undef FILE_STREAM

// This iterator reads the whole stream when it is made, so that containers can count what they are
// given.
template <typename T, bool ReadsBytes = false> struct istream_iterator {
    shared_ptr<vector<T>> __all;
    long __left = 0;
    istream_iterator() {}

    istream_iterator(istream &from) : __all(new vector<T>) {
        if constexpr (ReadsBytes)
            for (int c; (c = from.__take()) != EOF;) __all->push_back(c);
        else
            for (T item; from >> item;) __all->push_back(item);
        __left = __all->size();
    }

    const T &operator[](long index) const { return __all->end()[index - __left]; }
    const T &operator*() const { return (*this)[0]; }

    istream_iterator &operator++() {
        __left--;
        return *this;
    }

    istream_iterator operator+(long by) const {
        istream_iterator moved = *this;
        moved.__left -= by;
        return moved;
    }

    long operator-(const istream_iterator &first) const { return first.__left - __left; }
    bool operator==(const istream_iterator &other) const { return __left == other.__left; }
    bool operator!=(const istream_iterator &other) const { return __left != other.__left; }
};

template <typename T> using istreambuf_iterator = istream_iterator<T, true>;
}
