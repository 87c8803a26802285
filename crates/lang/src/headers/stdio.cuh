// Printing, and the files of the program's private folder. `scanf` and its kin are in a library.

#define EOF (-1)
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define BUFSIZ 8192
#define FILENAME_MAX 4096
#define PATH_MAX 4096
#define ENOENT 2
#define ENOMEM 12
#define EINVAL 22
#define ERANGE 34

typedef struct _IO_FILE FILE;
#define stdout ((FILE *)1)
#define stderr ((FILE *)2)
#define stdin ((FILE *)3)
int errno;

/// Prints formatted text. In a kernel, the text is buffered until the host next synchronises.
BOTH int printf(const char *format, ...) asm("Printf");

/// Prints formatted text to `stdout`, `stderr` or a file.
int fprintf(FILE *stream, const char *format, ...) asm("Fprintf");

/// Writes formatted text into a buffer.
int sprintf(char *buffer, const char *format, ...) asm("Sprintf");
int snprintf(char *buffer, size_t size, const char *format, ...) asm("Snprintf");

/// Prints text as it is. `puts` adds a newline.
int puts(const char *text) { return printf("%s\n", text); }
int fputs(const char *text, FILE *stream) { return fprintf(stream, "%s", text); }
int fputc(int c, FILE *stream) {
    fprintf(stream, "%c", c);
    return (unsigned char)c;
}
int putc(int c, FILE *stream) { return fputc(c, stream); }
int putchar(int c) { return fputc(c, stdout); }

/// Describes an error number, such as `errno`.
char *strerror(int error) {
    switch (error) {
        case 0: return (char *)"Success";
        case ENOENT: return (char *)"No such file or directory";
        case ENOMEM: return (char *)"Cannot allocate memory";
        case EINVAL: return (char *)"Invalid argument";
        case ERANGE: return (char *)"Numerical result out of range";
    }
    return (char *)"Unknown error";
}
void perror(const char *text) {
    fprintf(stderr, "%s%s%s\n", text ? text : "", text && *text ? ": " : "", strerror(errno));
}

/// Does nothing here, because host output is never held back.
int fflush(FILE *stream) { return 0; }

FILE *__open_file(const char *name, const char *mode) asm("File Open");
size_t __read_file(FILE *stream, void *data, size_t bytes) asm("File Read");
size_t __write_file(FILE *stream, const void *data, size_t bytes) asm("File Write");
int __put_back(FILE *stream, int c) asm("File Unget");

/// Opens a file that the program was given or has written. It never reaches a real disk.
FILE *fopen(const char *name, const char *mode) {
    FILE *stream = __open_file(name, mode);
    if (!stream) errno = ENOENT;
    return stream;
}
int fclose(FILE *stream) asm("File Close");
int remove(const char *name) asm("File Remove");
int rename(const char *name, const char *newName) asm("File Rename");

/// Reads or writes `count` items of `size` bytes, and gives how many of them it did.
size_t fread(void *data, size_t size, size_t count, FILE *stream) {
    return size ? __read_file(stream, data, size * count) / size : 0;
}
size_t fwrite(const void *data, size_t size, size_t count, FILE *stream) {
    return size ? __write_file(stream, data, size * count) / size : 0;
}

/// The next character of a file or of standard input, or EOF.
int fgetc(FILE *stream) asm("File Get");
int getc(FILE *stream) asm("File Get");
int getchar() { return fgetc(stdin); }

/// Puts a character back, to be read next.
int ungetc(int c, FILE *stream) { return c == EOF ? EOF : __put_back(stream, c); }

/// Reads a line with its newline, or as much of it as fits. Gives NULL at the end.
char *fgets(char *line, int size, FILE *stream) {
    int length = 0;
    for (int c = 0; c != '\n' && length < size - 1 && (c = fgetc(stream)) != EOF;)
        line[length++] = c;
    if (length == 0 && size != 1) return NULL;
    line[length] = 0;
    return line;
}

/// Moves to a place in a file, or tells the place.
int fseek(FILE *stream, long offset, int from) asm("File Seek");
long ftell(FILE *stream) asm("File Tell");
void rewind(FILE *stream) {
    fseek(stream, 0, SEEK_SET);
    clearerr(stream);
}

/// Whether a read has met the end of the file, or a call has failed.
int feof(FILE *stream) asm("File HasEnded");
int ferror(FILE *stream) asm("File HasFailed");
void clearerr(FILE *stream) asm("File Clear");
