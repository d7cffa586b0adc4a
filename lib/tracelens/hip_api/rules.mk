TL_LDLIBS += -lpcre2-8
