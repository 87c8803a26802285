// What the checker calls for `try`, `catch` and `throw`.

// Ends the run, for an exception that nothing catches.
void __throw() asm("Throw");

// `types` lists pairs of a type's number and the offset of that type in the object, and ends with
// 0.
struct __Exception {
    void *object;
    const long *types;
    void (*destroy)(void *);
    int users;
};

// Exceptions are on two lists, newest first: those on their way to a handler, and those being
// handled.
struct __ExceptionLink {
    __Exception *exception;
    __ExceptionLink *next;
};

__ExceptionLink *__in_flight, *__being_handled;
long __open_tries;
bool __is_unwinding;

void __enter_try() { __open_tries++; }
void __leave_try() { __open_tries--; }

void __resume() {
    if (!__open_tries) __throw();
    __is_unwinding = true;
}

void __send(__Exception *exception) {
    exception->users++;
    __in_flight = new __ExceptionLink{exception, __in_flight};
    __resume();
}

template <typename T> void __raise(T *object, const long *types) {
    __send(new __Exception{object, types, [](void *own) { delete (T *)own; }, 0});
}

void __rethrow() {
    if (!__being_handled) __throw();
    __send(__being_handled->exception);
}

// Gives the exception in flight as the type that has this number, or null if it is no such thing.
// The number is 0 for `catch (...)`.
void *__caught_as(long type) {
    __Exception *exception = __in_flight->exception;
    for (const long *pair = exception->types; *pair; pair += 2)
        if (*pair == type || type == 0) return (char *)exception->object + pair[1];
    return nullptr;
}

void __enter_catch() {
    __ExceptionLink *link = __in_flight;
    __in_flight = link->next;
    link->next = __being_handled;
    __being_handled = link;
}

void __leave_catch() {
    __ExceptionLink *link = __being_handled;
    __being_handled = link->next;
    if (--link->exception->users == 0) {
        link->exception->destroy(link->exception->object);
        delete link->exception;
    }
    delete link;
}
