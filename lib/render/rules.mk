TL_LDLIBS += -lcsv
