TL_LDLIBS += -lcsv -lxlsxwriter -lminizip -ldl
