// `unique_ptr`, `shared_ptr` and `function`, which own what they point to.

namespace std {
template <typename T> struct default_delete {
    typedef T element;
    void operator()(T *object) const { delete object; }
};

template <typename T> struct default_delete<T[]> {
    typedef T element;
    void operator()(T *array) const { delete[] array; }
};

template <typename Owned, typename Deleter = default_delete<Owned>> struct unique_ptr {
    typedef typename default_delete<Owned>::element T;
    T *__object = nullptr;
    Deleter __deleter = {};
    unique_ptr() {}
    unique_ptr(nullptr_t) {}
    explicit unique_ptr(T *object) : __object(object) {}
    unique_ptr(T *object, Deleter deleter) : __object(object), __deleter(deleter) {}
    unique_ptr(const unique_ptr &) = delete;
    unique_ptr(unique_ptr &&other) : __object(other.release()), __deleter(other.__deleter) {}
    template <typename Derived>
    unique_ptr(unique_ptr<Derived, default_delete<Derived>> &&other) : __object(other.release()) {}
    ~unique_ptr() { reset(); }

    unique_ptr &operator=(unique_ptr &&other) {
        reset(other.release());
        return *this;
    }

    T *get() const { return __object; }
    T *release() { return std::exchange(__object, nullptr); }

    void reset(T *object = nullptr) {
        if (T *old = std::exchange(__object, object)) __deleter(old);
    }

    T *operator->() const { return __object; }
    auto &operator*() const { return *__object; }
    auto &operator[](size_t index) const { return __object[index]; }
    explicit operator bool() const { return __object; }
    bool operator==(nullptr_t) const { return !__object; }
    bool operator!=(nullptr_t) const { return __object; }
};

template <typename Owned, typename... Arguments>
unique_ptr<Owned> make_unique(Arguments &&...arguments) {
    typedef typename default_delete<Owned>::element T;
    if constexpr (is_same_v<T, Owned>)
        return unique_ptr<Owned>(new T(std::forward<Arguments>(arguments)...));
    else
        return unique_ptr<Owned>(new T[size_t(arguments...)]());
}

template <typename Signature> struct function;

template <typename Result, typename... Arguments> struct function<Result(Arguments...)> {
    void *__target = nullptr;
    Result (*__call)(void *, Arguments...) = nullptr;
    // `__manage` copies the target if its flag is true, and otherwise deletes it.
    void *(*__manage)(void *, bool) = nullptr;
    function() {}
    function(nullptr_t) {}

    template <typename F, typename = decltype(declval<F &>()(declval<Arguments>()...))>
    function(F target) : __target(new F(std::move(target))) {
        __call = [](void *own, Arguments... arguments) -> Result {
            return (Result)(*(F *)own)(std::forward<Arguments>(arguments)...);
        };
        __manage = [](void *own, bool copies) -> void * {
            if (copies) return new F(*(F *)own);
            delete (F *)own;
            return nullptr;
        };
    }

    function(const function &other)
        : __target(other ? other.__manage(other.__target, true) : nullptr),
          __call(other.__call),
          __manage(other.__manage) {}

    ~function() {
        if (__target) __manage(__target, false);
    }

    function &operator=(function other) {
        swap(__target, other.__target);
        swap(__call, other.__call);
        swap(__manage, other.__manage);
        return *this;
    }

    explicit operator bool() const { return __target; }

    Result operator()(Arguments... arguments) const {
        return __call(__target, std::forward<Arguments>(arguments)...);
    }
};

struct __Share {
    long owners;
    function<void()> release;
};

template <typename Owned> struct shared_ptr {
    typedef typename default_delete<Owned>::element T;
    T *__object = nullptr;
    __Share *__share = nullptr;
    shared_ptr() {}
    shared_ptr(nullptr_t) {}
    explicit shared_ptr(T *object) : shared_ptr(object, default_delete<Owned>()) {}
    template <typename Deleter>
    shared_ptr(T *object, Deleter deleter)
        : __object(object), __share(new __Share{1, [=] { deleter(object); }}) {}

    shared_ptr(const shared_ptr &other) : __object(other.__object), __share(other.__share) {
        if (__share) __share->owners++;
    }

    shared_ptr(shared_ptr &&other) { swap(other); }

    template <typename Derived>
    shared_ptr(const shared_ptr<Derived> &other)
        : __object(other.__object), __share(other.__share) {
        if (__share) __share->owners++;
    }

    ~shared_ptr() {
        if (!__share || --__share->owners) return;
        __share->release();
        delete __share;
    }

    shared_ptr &operator=(shared_ptr other) {
        swap(other);
        return *this;
    }

    void swap(shared_ptr &other) {
        std::swap(__object, other.__object);
        std::swap(__share, other.__share);
    }

    void reset() { *this = nullptr; }
    void reset(T *object) { *this = shared_ptr(object); }
    long use_count() const { return __share ? __share->owners : 0; }
    T *get() const { return __object; }
    T *operator->() const { return __object; }
    auto &operator*() const { return *__object; }
    auto &operator[](size_t index) const { return __object[index]; }
    explicit operator bool() const { return __object; }
    bool operator==(const shared_ptr &other) const { return __object == other.__object; }
    bool operator!=(const shared_ptr &other) const { return __object != other.__object; }
};

template <typename T, typename... Arguments> shared_ptr<T> make_shared(Arguments &&...arguments) {
    return shared_ptr<T>(new T(std::forward<Arguments>(arguments)...));
}
}
