// For LD_PRELOAD: the lookup of one name never ends, as when no DNS server answers.
#include <string_view>

#include <dlfcn.h>
#include <unistd.h>

struct addrinfo;

extern "C" __attribute__((visibility("default"))) int getaddrinfo(const char* host, const char* port,
                                                                  const addrinfo* hints, addrinfo** found) {
    if (host != nullptr && std::string_view(host) == "hangs.invalid")
        for (;;)
            pause();
    return reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, "getaddrinfo"))(host, port, hints,
                                                                                     found);
}
