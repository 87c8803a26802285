// `scanf` and its kin.

// A scanner reads the fields of a format from a file, or from a string if it has no file.
struct __Scanner {
    FILE *file;
    const char *text;
    long consumed, room;
    bool has_ended;

    // Gives the next character without taking it. A field ends where its width does.
    int peek() {
        if (room == 0) return EOF;
        int c = file ? ungetc(fgetc(file), file)
                : text[consumed] ? (unsigned char)text[consumed]
                                 : EOF;
        has_ended |= c == EOF;
        return c;
    }

    int take() {
        room--;
        consumed++;
        return file ? fgetc(file) : (unsigned char)text[consumed - 1];
    }

    void skip_spaces() {
        while (isspace(peek())) take();
    }

    // Takes the next character into `*end` if it is one of these, in either case.
    bool accept(const char *any, char *&end) {
        int c = peek();
        if (c <= 0 || !strchr(any, tolower(c))) return false;
        *end++ = take();
        return true;
    }

    bool accept_all(const char *any, char *&end) {
        bool has_any = false;
        while (accept(any, end)) has_any = true;
        return has_any;
    }

    bool read_integer(int base, bool is_signed, long *value) {
        char digits[402], *end = digits;
        accept("+-", end);
        bool has_zero = accept("0", end);
        if (has_zero && (base == 0 || base == 16) && accept("x", end)) base = 16;
        if (base == 0) base = has_zero ? 8 : 10;
        bool has_digits = accept_all(base == 8 ? "01234567"
                                     : base == 10 ? "0123456789"
                                                  : "0123456789abcdef",
                                     end);
        *end = 0;
        *value = is_signed ? strtol(digits, NULL, base) : strtoul(digits, NULL, base);
        return has_zero || has_digits;
    }

    bool read_real(double *value) {
        char digits[402], *end = digits, *parsed;
        accept("+-", end);
        if (accept("in", end)) {
            accept_all("afinty", end);
        } else {
            bool has_digits = accept_all("0123456789", end);
            if (accept(".", end)) has_digits |= accept_all("0123456789", end);
            if (has_digits && accept("e", end)) {
                accept("+-", end);
                accept_all("0123456789", end);
            }
        }
        *end = 0;
        *value = strtod(digits, &parsed);
        return parsed != digits;
    }

    // Whether c is in `set`, which is what stands between the brackets of `%[…]`.
    static bool is_in(int c, const char *set, const char *end) {
        bool is_negated = *set == '^';
        for (set += is_negated; set < end; set++) {
            bool is_range = set + 2 < end && set[1] == '-';
            if (is_range ? c >= set[0] && c <= set[2] : c == (unsigned char)*set)
                return !is_negated;
            if (is_range) set += 2;
        }
        return is_negated;
    }

    bool read_text(char letter, const char *set, const char *set_end, char *to) {
        long length = 0;
        for (int c; (c = peek()) != EOF; length++) {
            if (letter == 's' ? isspace(c) : letter == '[' && !is_in(c, set, set_end)) break;
            take();
            if (to) to[length] = c;
        }
        if (to && length && letter != 'c') to[length] = 0;
        return length;
    }

    static void store_integer(void *to, int bytes, long value) {
        if (bytes == 1) *(char *)to = value;
        else if (bytes == 2) *(short *)to = value;
        else if (bytes == 4) *(int *)to = value;
        else *(long *)to = value;
    }

    // Reads the field whose size or letter `format` is at, and leaves `format` at its last
    // character.
    bool read_field(const char *&format, long width, void *to) {
        int bytes = 4;
        for (; *format && strchr("hlLzjt", *format); format++)
            bytes = *format == 'h' ? bytes / 2 : 8;
        char letter = tolower(*format);
        const char *set = format + 1;
        if (letter == '[') format = strchr(set + (*set == '^') + 1, ']');
        if (!letter || !format) return false;
        if (letter != 'c' && letter != '[' && letter != 'n') skip_spaces();

        if (strchr("cs[", letter)) {
            room = width ? width : letter == 'c' ? 1 : -1;
            return read_text(letter, set, format, (char *)to);
        }

        room = width && width < 400 ? width : 400;
        if (strchr("aefg", letter)) {
            double value;
            if (!read_real(&value)) return false;
            if (to && bytes == 8) *(double *)to = value;
            else if (to) *(float *)to = value;
            return true;
        }

        long value = consumed;
        int base = letter == 'i' ? 0 : letter == 'o' ? 8 : letter == 'x' ? 16 : 10;
        if (letter != 'n' && !read_integer(base, letter == 'd' || letter == 'i', &value))
            return false;
        if (to) store_integer(to, bytes, value);
        return true;
    }

    int scan(const char *format, void **targets) {
        int assigned = 0;
        for (; *format; format++) {
            room = -1;
            if (isspace(*format)) {
                skip_spaces();
                continue;
            }
            if (*format != '%' || *++format == '%') {
                if (*format == '%') skip_spaces();
                if (peek() != (unsigned char)*format) break;
                take();
                continue;
            }
            bool is_dropped = *format == '*';
            long width = 0;
            for (format += is_dropped; isdigit(*format); format++)
                width = 10 * width + *format - '0';
            if (!read_field(format, width, is_dropped ? NULL : *targets++))
                return has_ended && !assigned ? EOF : assigned;
            assigned += !is_dropped && *format != 'n';
        }
        return *format && has_ended && !assigned ? EOF : assigned;
    }
};

template <typename... Targets> int fscanf(FILE *stream, const char *format, Targets *...targets) {
    void *list[] = {(void *)targets..., NULL};
    // This call is only here to report a stream that is not open, as any call on one does.
    feof(stream);
    return __Scanner{stream}.scan(format, list);
}

template <typename... Targets> int scanf(const char *format, Targets *...targets) {
    return fscanf(stdin, format, targets...);
}

template <typename... Targets>
int sscanf(const char *text, const char *format, Targets *...targets) {
    void *list[] = {(void *)targets..., NULL};
    return __Scanner{NULL, text}.scan(format, list);
}
