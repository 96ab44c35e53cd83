// QProcess starts a child that shares the parent's memory until it runs its program. TSan's own clone() takes
// that for a fork, and from then on ignores the parent's thread and refuses it new ones. This goes past it.
#if defined(__SANITIZE_THREAD__)

extern "C" int __clone(int (*)(void*), void*, int, void*, ...);

extern "C" [[gnu::visibility("default")]] int clone(int (*start)(void*), void* stack, int flags,
                                                    void* argument, int* parent, void* storage, int* child) {
    return __clone(start, stack, flags, argument, parent, storage, child);
}

#endif
