TL_LDLIBS += -lsqlite3
